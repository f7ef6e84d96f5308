"""Read once, plan, then act. The role job_cycle's files stand for any step."""

import base64
import contextlib
import json
import os
import socket
from dataclasses import replace

import pytest

from lab import acting, planning
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.spec import tool_archive
from plugins.module_utils.xpuci.spec.files import FoundFile, digest
from plugins.module_utils.xpuci.spec.lease import Lease, LeaseAnswer, Run
from plugins.module_utils.xpuci.spec.orders import ReadHost, ReleaseLease, TakeLease, WriteFiles
from plugins.module_utils.xpuci.spec.tool_archive import FoundTool
from plugins.module_utils.xpuci.spec.work import Change, Diff, Kind, Work
from plugins.module_utils.xpuci.steps.dispatch import Answer
from plugins.plugin_utils.leasing import LeasingAction
from plugins.plugin_utils.plan import files, tool
from plugins.plugin_utils.plan.steps import STEPS

SETTINGS = "/etc/xpuci/cycle.json"
WRITTEN = Work([Change(Kind.FILE, f"{SETTINGS} is rewritten", diff=Diff(SETTINGS, "old", "new"))])


def provisioned(**facts):
    host = planning.host()
    wanted = [*files.job_hooks(host).files, *files.runner_units(host).files]
    found = {it.path: FoundFile(digest(it.content.encode()), it.mode, True, text=it.content) for it in wanted}
    found["/etc/xpuci/host.json"] = FoundFile()
    return replace(host.facts, files=found, tool=FoundTool(True, "any"), **facts)


def drifted(**facts):
    sound = provisioned(**facts)
    return replace(sound, files=sound.files | {SETTINGS: FoundFile("", 0o644, True, text="{}")})


@pytest.fixture
def play(monkeypatch, tmp_path):
    acting.keep_only(monkeypatch, {"job_hooks", "runner_units"})
    made = acting.play(monkeypatch, tmp_path)
    made.replies = {ReadHost: drifted(), TakeLease: LeaseAnswer(None, 0), ReleaseLease: None, WriteFiles: WRITTEN}
    return made


def whole_run(play):
    results = [play.run("plan", roles=["job_cycle"])]
    return results + [play.run(module) for module in ("job_hooks", "runner_units", "finish")]


def test_a_host_that_does_not_differ_is_only_read(play):
    play.replies[ReadHost] = provisioned()
    assert not any(result["changed"] for result in whole_run(play))
    assert play.orders == [ReadHost, TakeLease, ReleaseLease]
    assert play.shown == ["Plan for xpu-01: nothing to change."]


@pytest.mark.parametrize(("roles", "is_asked"), [(["docker", "job_cycle"], True), (["job_cycle"], False)])
def test_docker_is_looked_at_only_by_a_playbook_that_sets_it_up(play, roles, is_asked):
    play.variables["_xpuci_roles"] = roles
    play.run("plan", roles=roles)
    [(read, _), *_] = play.calls
    assert (read.docker is not None) is is_asked


def test_only_the_step_that_differs_calls_the_host(play):
    assert [result["changed"] for result in whole_run(play)] == [False, True, False, False]
    assert play.orders == [ReadHost, TakeLease, WriteFiles, ReleaseLease]


def test_a_change_is_made_under_the_runs_lease(play):
    whole_run(play)
    (lease, _), (_, terms) = play.calls[1:3]
    assert terms.leased_to == lease.run


def test_an_action_that_forgets_the_lease_cannot_change_the_host(play, monkeypatch):
    monkeypatch.setattr(LeasingAction, "leased", lambda _: contextlib.nullcontext())
    with pytest.raises(AssertionError, match="WriteFiles changes the host"):
        whole_run(play)
    assert WriteFiles not in play.orders


def test_a_real_run_shows_the_plan_before_its_first_change(play):
    play.run("plan", roles=["job_cycle"])
    assert f"{SETTINGS} is rewritten" in play.shown[-1]
    assert WriteFiles not in play.orders


def test_check_mode_ends_with_the_same_plan_after_one_call(play):
    whole_run(play)
    of_the_real_run, play.check_mode = list(play.shown), True
    play.shown.clear()
    play.calls.clear()
    play.run("plan", roles=["job_cycle"])
    assert play.run("job_hooks")["changed"]
    assert play.shown == []
    play.run("finish")
    assert play.shown == of_the_real_run
    assert play.orders == [ReadHost]


@pytest.mark.parametrize(("check_mode", "before"), [(True, "{}"), (False, "old")])
def test_a_diff_has_the_lines_of_the_plan_and_each_text(play, check_mode, before):
    play.check_mode, play.diff = check_mode, True
    lines, text = whole_run(play)[1]["diff"]
    assert lines == {"prepared": f"file {SETTINGS} is rewritten\n"}
    assert text["before"] == before


def test_a_tasks_argument_is_what_the_host_gets(play):
    play.run("plan", roles=["job_cycle"])
    play.run("job_hooks", min_free_gib="7", drain_timeout=5)
    order, terms = play.calls[-1]
    assert json.loads(order.files[0].content)["min_free_gib"] == 7
    assert terms.drain_timeout == 5


def test_the_plays_environment_goes_with_every_order_and_is_kept_nowhere(play, tmp_path):
    play.variables["xpuci_environment"] = {"https_proxy": "http://u:hunter2@proxy", "no_proxy": None}
    whole_run(play)
    assert [terms.environment for _, terms in play.calls] == 4 * [{"https_proxy": "http://u:hunter2@proxy"}]
    assert "hunter2" not in "".join(path.read_text() for path in tmp_path.glob("xpuci-*"))


@pytest.mark.parametrize("environment", [{"https_proxy=http://u:hunter2@proxy": "x"}, {"https_proxy": "hunter2\0"}])
def test_an_environment_that_no_process_can_have_is_refused_unquoted(play, environment):
    play.variables["xpuci_environment"] = environment
    refusal = play.run("plan", roles=["job_cycle"])["msg"]
    assert "xpuci_environment" in refusal
    assert "hunter2" not in refusal


def test_an_unknown_argument_is_refused(play):
    play.run("plan", roles=["job_cycle"])
    assert "min_free_gb is no argument of this task" in play.run("job_hooks", min_free_gb=7)["msg"]


def test_after_a_wait_the_later_steps_look_for_themselves(play):
    play.replies[WriteFiles] = Answer(WRITTEN, has_waited=True)
    whole_run(play)
    assert play.orders.count(WriteFiles) == 2


@pytest.mark.parametrize(("is_moved", "visits"), [(True, 2), (False, 1)])
def test_after_a_package_only_the_steps_that_it_may_have_moved_do(play, monkeypatch, is_moved, visits):
    monkeypatch.setitem(STEPS, "runner_units", replace(STEPS["runner_units"], is_moved_by_others=is_moved))
    play.replies[WriteFiles] = Work([Change(Kind.PACKAGE, "git")])
    whole_run(play)
    assert play.orders.count(WriteFiles) == visits


def test_a_host_with_another_tool_gets_the_runs_own_with_the_lease_and_then_no_module(play):
    whole_run(play)
    assert play.calls[1][0].tool == tool.packed()
    assert play.ways == ["module", "module", "/run/xpuci/tool-of-the-run", "/run/xpuci/tool-of-the-run"]


def test_an_installed_tool_that_is_the_controllers_own_carries_the_orders_out(play):
    sources = tool_archive.unzipped(base64.b64decode(tool.packed()))
    play.replies[ReadHost] = replace(drifted(), tool=FoundTool(True, tool_archive.digest(sources), is_sound=True))
    whole_run(play)
    assert play.calls[1][0].tool == ""
    assert play.ways == ["module", *3 * ["/usr/local/bin/xpuci"]]


def test_the_tool_runs_under_the_python_for_which_the_module_has_compiled_it(play):
    play.replies[ReadHost] = replace(drifted(), system=replace(drifted().system, python="/opt/my python/python3.12"))
    play.run("plan", roles=["job_cycle"])
    play.tool_ending = {"rc": 1, "stdout": "", "stderr": ""}
    assert "`'/opt/my python/python3.12' -I /run/xpuci/tool-of-the-run order" in play.run("job_hooks")["msg"]


def test_without_pipelining_each_order_goes_by_module(play):
    play.is_pipelining = False
    whole_run(play)
    assert play.ways == 4 * ["module"]


def test_after_a_reboot_has_taken_the_runs_tool_away_the_orders_go_by_module(play):
    play.tool_ending = {"rc": 127}
    assert whole_run(play)[1]["changed"]
    assert play.ways == 4 * ["module"]


def test_an_order_whose_tool_dies_fails_with_its_words_and_is_not_repeated(play):
    play.run("plan", roles=["job_cycle"])
    play.tool_ending = {"rc": 1, "stdout": "", "stderr": "MemoryError"}
    assert "exited with 1:\nMemoryError" in play.run("job_hooks")["msg"]
    assert WriteFiles not in play.orders


@pytest.mark.parametrize(("when_read", "when_leased"), [(1, 2), (None, None), (None, 2)])
def test_a_host_that_another_run_has_had_meanwhile_is_read_again(play, when_read, when_leased):
    looks = iter([provisioned(turn=when_read), drifted(turn=None)])
    play.replies |= {ReadHost: lambda _: next(looks), TakeLease: LeaseAnswer(None, when_leased)}
    whole_run(play)
    assert play.orders == [ReadHost, TakeLease, ReadHost, WriteFiles, ReleaseLease]
    assert set(play.ways) == {"module"}


def test_a_refused_host_gets_no_lease_and_no_change(play):
    play.replies[ReadHost] = drifted(free_gib={"/opt": 0.5})
    refusal, hooks, *_ = whole_run(play)
    assert "/opt has 0.5 GiB free" in refusal["msg"]
    assert "No plan was made" in hooks["msg"]
    assert play.orders == [ReadHost]


@pytest.mark.parametrize("tag", ["preflight", "docker", "job_cycle", "someone_elses"])
def test_preflights_verdict_holds_under_every_tag(play, tag):
    play.variables["ansible_run_tags"] = [tag]
    play.replies[ReadHost] = drifted(free_gib={"/opt": 0.5})
    assert play.run("plan", roles=["job_cycle"])["failed"]


@pytest.mark.parametrize(
    ("run", "skip", "inherited", "is_planned"),
    [
        (["job_cycle"], [], [], True),
        (["docker"], [], [], False),
        (["preflight"], [], [], False),
        (["all"], ["job_cycle"], [], False),
        (["all"], ["preflight"], [], True),
        (["ci"], [], ["ci"], True),
        (["all"], [], ["never", "ci"], False),
        (["tagged"], [], ["never", "ci"], False),
        (["ci"], [], ["never", "ci"], True),
    ],
)
def test_the_plan_has_only_the_steps_that_the_tags_select(play, run, skip, inherited, is_planned):
    play.variables |= {"ansible_run_tags": run, "ansible_skip_tags": skip}
    play.run("plan", tags=["always", *inherited], roles=["job_cycle"])
    assert any(SETTINGS in text for text in play.shown) == is_planned
    assert (TakeLease in play.orders) == is_planned


def test_alone_each_task_reads_the_host_and_gives_the_lease_back_also_after_a_failure(play):
    def fail(_):
        raise XpuciError("The disk is full.")

    del play.variables["_xpuci_own_playbook"]
    play.replies[WriteFiles] = fail
    assert play.run("job_hooks")["msg"] == "The disk is full."
    assert play.orders == [ReadHost, TakeLease, WriteFiles, ReleaseLease]


def test_one_hosts_plan_is_not_anothers(play):
    play.run("plan", roles=["job_cycle"])
    assert "No plan was made for xpu-02" in play.run("job_hooks", host="xpu-02")["msg"]


def held_by(run):
    return lambda order: LeaseAnswer(None if order.instead_of == run else Lease(run, 0.0), None)


@pytest.mark.parametrize("other", [Run("another-controller", 2**22 + 1), Run(socket.gethostname(), os.getpid())])
def test_a_run_that_may_be_alive_keeps_the_host(play, other):
    play.replies[TakeLease] = held_by(other)
    assert "xpuci_break_lease=true" in play.run("plan", roles=["job_cycle"])["msg"]
    play.run("finish")
    assert ReleaseLease not in play.orders


@pytest.mark.parametrize(
    ("other", "is_broken"),
    [
        # Linux gives no process such an id.
        (Run(socket.gethostname(), 2**22 + 1), False),
        (Run(socket.gethostname(), os.getppid(), "an earlier scratch folder"), False),
        (Run("another-controller", 1), True),
    ],
)
def test_a_dead_runs_lease_or_one_that_the_admin_breaks_is_taken_over(play, other, is_broken):
    play.replies[TakeLease] = held_by(other)
    assert "failed" not in play.run("plan", roles=["job_cycle"], break_lease=is_broken)
    assert play.calls[2][0].instead_of == other


def test_no_secret_is_left_in_the_scratch_folder(play, tmp_path):
    play.variables |= {"actions_runner_environment": {"https_proxy": "http://u:hunter2@proxy"}}
    play.variables |= {"runner_user_huggingface_token": "hunter2", "actions_runner_api_token": "hunter2"}
    play.run("plan", roles=["job_cycle"])
    kept = [path.read_text() for path in tmp_path.glob("xpuci-*")]
    assert len(kept) == 2
    assert "hunter2" not in "".join(kept)
