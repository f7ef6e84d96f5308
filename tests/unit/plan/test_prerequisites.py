"""A role says at once which other role it needs, unless the host has had that or the run brings it."""

from dataclasses import replace

import pytest

from lab import acting, planning
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.errors import UsageError
from plugins.module_utils.xpuci.spec.accounts import AccountFacts
from plugins.module_utils.xpuci.spec.files import FoundFile
from plugins.module_utils.xpuci.spec.orders import ReadHost
from plugins.module_utils.xpuci.spec.tool_archive import FoundTool
from plugins.plugin_utils.plan import preflight, prerequisites, whole
from plugins.plugin_utils.plan.steps import STEPS

FRESH = planning.host(accounts=AccountFacts(missing_accounts=["gha-runner"]))
TOOL = FoundTool(is_present=True, digest="of an earlier release")


def plan(host, *roles):
    return whole.make(host, preflight.assess(host), [step for step in STEPS.values() if step.role in roles])


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("smoke", "needs the role runner_user first: the host has no account gha-runner"),
        ("job_cycle", "needs the role smoke first: the host has no working /usr/local/bin/xpuci"),
    ],
)
def test_a_role_names_the_one_that_it_needs(role, message):
    with pytest.raises(UsageError, match=message):
        plan(FRESH, role)


def test_a_run_that_brings_all_is_planned():
    assert plan(FRESH, "runner_user", "smoke", "job_cycle").steps["runner_units"].changes


def test_a_host_that_has_all_is_planned():
    host = planning.host(tool=TOOL, files={str(paths.HOST_CONFIG): FoundFile()})
    assert plan(host, "smoke").steps["smoke_check"].is_due
    assert plan(host, "job_cycle").steps["runner_units"].changes


def test_the_tool_is_not_enough_without_the_record_of_seats():
    assert "no /etc/xpuci/host.json" in prerequisites.tool(planning.host(tool=TOOL), "job_cycle").refusals[0]


def test_runners_need_their_unit():
    assert "needs the role job_cycle first" in prerequisites.units(FRESH, "actions_runner").refusals[0]
    assert prerequisites.units(replace(FRESH, earlier={"runner_units": None}), "actions_runner").refusals == []


@pytest.fixture
def someones_play(monkeypatch, tmp_path):
    play = acting.play(monkeypatch, tmp_path)
    play.variables.clear()
    play.replies[ReadHost] = FRESH.facts
    return play


def test_alone_a_roles_first_task_refuses_and_only_reads(someones_play):
    assert "needs the role runner_user first" in someones_play.run("host_tool")["msg"]
    assert someones_play.orders == [ReadHost]


def test_alone_in_check_mode_the_playbooks_earlier_roles_count(someones_play):
    someones_play.check_mode = True
    results = [someones_play.run(module) for module in ("accounts", "host_tool", "job_hooks")]
    assert [result["msg"] for result in results if result.get("failed")] == []
