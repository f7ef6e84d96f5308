"""The stack's tasks from plan to verdict, with a function in the place of the host."""

from dataclasses import replace

import pytest
from ansible.errors import AnsibleConnectionFailure

from lab import acting, planning
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.module_utils.xpuci.spec.judgement import Ending, Outcome
from plugins.module_utils.xpuci.spec.lease import LeaseAnswer
from plugins.module_utils.xpuci.spec.orders import (
    ChangeStack,
    PreparePackages,
    ReadHost,
    ReleaseLease,
    RunSmoke,
    TakeLease,
)
from plugins.module_utils.xpuci.spec.registration import RunnerFacts
from plugins.module_utils.xpuci.spec.replies import Checked, Prepared
from plugins.module_utils.xpuci.spec.stack_facts import StackFacts
from plugins.module_utils.xpuci.spec.stack_records import Journal, PackageSet, Phase, Plan
from plugins.module_utils.xpuci.spec.work import Work
from plugins.plugin_utils import ansible_internals, stack_action
from plugins.plugin_utils.memory import Memory

OLD, NEW = (PackageSet(name, {}, {"libze1": name}) for name in "12")
PROVEN = Outcome(Ending.PROVEN, "level_zero: 1")
UPGRADED = planning.host(
    cards=[],
    installed=Installed({"libze1": "2"}),
    stack=StackFacts(sets={"level_zero": NEW}, undo={"level_zero": Plan(OLD, NEW)}),
).facts


@pytest.fixture
def play(monkeypatch, tmp_path):
    acting.keep_only(monkeypatch, {"level_zero_packages", "install_stack", "smoke_check"})
    made = acting.play(monkeypatch, tmp_path)
    made.replies = {
        ReadHost: planning.host().facts,
        TakeLease: LeaseAnswer(None, 0),
        ReleaseLease: None,
        PreparePackages: Prepared(Work(), Plan(NEW), {"sha": "stamp"}),
        ChangeStack: PROVEN,
    }
    return made


def provision(play):
    play.run("plan", roles=["intel_gpu", "level_zero"])
    play.run("level_zero_packages")
    return play.run("install_stack")


def changes(play):
    return [order for order, _ in play.calls if isinstance(order, ChangeStack)]


def in_turn(*replies):
    pending = list(replies)

    def reply(_order):
        if isinstance(found := pending.pop(0), Exception):
            raise found
        return found

    return reply


def test_what_a_role_has_prepared_is_installed(play):
    assert provision(play)["changed"]
    [order] = changes(play)
    assert order.plans == {"level_zero": Plan(NEW)}
    assert order.verified_files == {"sha": "stamp"}


def test_a_host_that_needs_nothing_is_not_called(play):
    play.replies[ReadHost] = planning.host(cards=[]).facts
    assert provision(play) == {"changed": False, "changes": []}
    assert play.orders == [ReadHost, TakeLease]


def test_a_role_that_needs_nothing_drops_what_a_killed_run_had_planned_for_it(play):
    journal = Journal(Phase.JUDGING, {"level_zero": Plan(NEW)})
    play.replies[ReadHost] = planning.host(cards=[], stack=StackFacts(journal=journal)).facts
    provision(play)
    assert changes(play)[0].plans == {"level_zero": None}


@pytest.mark.parametrize("ending", [Ending.REBOOT, Ending.UNPROVEN, Ending.ROLLED_BACK, Ending.HELD])
def test_a_change_that_is_not_kept_fails_the_task_and_is_noted_for_the_report(play, ending):
    play.replies[ChangeStack] = Outcome(ending, "The cause.")
    assert "The cause." in provision(play)["msg"]
    assert Memory("xpu-01").notes.outcome.state is ending


def test_a_lost_connection_says_what_the_host_now_does(play):
    play.replies[ChangeStack] = in_turn(AnsibleConnectionFailure("gone"))
    assert provision(play)["msg"] == (
        "The connection to the host was lost. It takes no jobs until a rerun has finished the change."
    )


def test_a_host_that_is_lost_during_its_check_after_a_reboot_is_waited_for(play, monkeypatch):
    reboots = []
    monkeypatch.setattr(ansible_internals, "reboot", lambda _action, timeout: reboots.append(timeout))
    monkeypatch.setattr(ansible_internals, "reconnect", lambda _action: None)
    monkeypatch.setattr(stack_action, "_RETRY_SECONDS", 0)
    play.variables["xpuci_allow_reboot"] = True
    play.replies[ChangeStack] = in_turn(Outcome(Ending.REBOOT, "a kernel"), AnsibleConnectionFailure("gone"), PROVEN)
    assert provision(play)["changed"]
    assert len(reboots) == 1
    assert [order.resume for order in changes(play)] == [False, True, True]


def test_alone_the_install_is_not_stopped_by_what_concerns_another_role(play):
    del play.variables["_xpuci_own_playbook"]
    play.variables["xpuci_profile"] = "mooncake-xpu"
    play.replies[ReadHost] = planning.host(cards=[], stack=StackFacts(unproven=["oneapi"], has_check=True)).facts
    assert play.run("install_stack")["changed"]


def test_a_rollback_asks_for_no_verdict_of_preflight_and_reminds_of_the_inventory(play):
    play.variables["xpuci_profile"] = "mooncake-xpu"
    play.replies[ReadHost] = UPGRADED
    assert play.run("roll_back_stack")["changed"]
    assert changes(play)[0].undo
    assert "Set the inventory back too" in play.shown[-1]


def test_a_rollback_in_check_mode_only_reads_and_ends_with_its_plan(play):
    play.check_mode, play.replies[ReadHost] = True, UPGRADED
    play.run("roll_back_stack")
    play.run("finish")
    assert play.orders == [ReadHost]
    assert "libze1 2 -> 1, a downgrade" in play.shown[-1]


def test_with_no_upgrade_to_undo_a_rollback_changes_nothing(play):
    play.replies[ReadHost] = replace(UPGRADED, stack=StackFacts())
    assert not play.run("roll_back_stack")["changed"]
    assert play.shown == ["xpu-01: There was no upgrade to undo."]


def test_a_masked_unit_holds_no_rollback_up_and_the_plan_warns_of_it(play):
    play.replies[ReadHost] = replace(UPGRADED, runners=RunnerFacts(problem="Someone has masked its unit."))
    assert play.run("roll_back_stack")["changed"]
    assert "Note: The rollback goes ahead, but the runners may not return. Someone has masked" in play.shown[0]


def test_a_rollback_with_nothing_to_undo_still_shows_the_runners_that_it_starts(play):
    play.replies[ReadHost] = replace(UPGRADED, stack=StackFacts(), runners=planning.stopped_runner())
    play.run("roll_back_stack")
    assert "xpu-01: enable and start its unit" in play.shown[-1]


@pytest.mark.parametrize(
    ("status", "level", "is_checked_again"),
    [("pass", "standard", False), ("pass", "full", True), ("warn", "standard", True), (None, "standard", True)],
)
def test_a_host_whose_stack_has_just_passed_is_not_checked_twice(play, status, level, is_checked_again):
    play.variables["smoke_level"] = level
    play.replies[ChangeStack] = replace(PROVEN, verdict=replace(PROVEN.verdict, after={"status": status}))
    play.replies[RunSmoke] = Checked(Work(), [])
    provision(play)
    play.run("smoke_check")
    assert (RunSmoke in play.orders) is is_checked_again
