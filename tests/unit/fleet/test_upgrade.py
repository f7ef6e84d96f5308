"""The tasks of upgrade.yml. What the stack's steps find is given, so that only the rollout's decisions are tested."""

import json
from dataclasses import replace

import pytest
from ansible.errors import AnsibleConnectionFailure

from lab import planning
from plugins.module_utils.xpuci.findings import Check
from plugins.module_utils.xpuci.spec.inspection import Inspection, RunnerRow
from plugins.module_utils.xpuci.spec.judgement import Comparison, Ending, Judgement, Outcome
from plugins.module_utils.xpuci.spec.lease import LeaseAnswer
from plugins.module_utils.xpuci.spec.orders import ChangeStack, Inspect, ReadHost, ReleaseLease, TakeLease
from plugins.module_utils.xpuci.spec.registration import Local, RunnerFacts, RunnerSurvey
from plugins.module_utils.xpuci.spec.work import Change, Kind, Work
from plugins.plugin_utils.memory import Memory
from plugins.plugin_utils.plan import stack, steps

HOSTS = ["a", "b", "c", "d"]
DRIVER = Work([Change(Kind.PACKAGE, "libze1 1 -> 2")])
ONLINE = Inspection([Check("runner.state", "").passed("")], profile="p", runners=[RunnerRow("r", "listening", "", {})])
JUDGED = Judgement(comparison=[Comparison("card", "copy", "GB/s", 10, 11, slower=False)])


@pytest.fixture(autouse=True)
def found(play, monkeypatch):
    """By the step's name, how every host differs."""
    work = {"level_zero_packages": DRIVER}
    for name in steps.STEPS.keys() - {"runners_online"}:
        given = replace(steps.STEPS[name], work=lambda _, name=name: work.get(name, Work()))
        monkeypatch.setitem(steps.STEPS, name, given)
    play.variables["ansible_play_hosts_all"] = HOSTS
    play.replies = {
        Inspect: ONLINE,
        ReadHost: planning.host().facts,
        TakeLease: LeaseAnswer(None, 0),
        ReleaseLease: None,
    }
    return work


def lose(_):
    raise AnsibleConnectionFailure("No route.")


def plan(play, hosts=HOSTS):
    return [play.run("upgrade_plan", host) for host in hosts]


def noted(host="a"):
    return Memory(host).notes.upgrade


def upgrade(play, found, reply, host="a"):
    """As the play does it: the last task is told of a failure."""
    found["install_stack"], play.replies[ChangeStack] = Work(needs_visit=True), reply
    play.run("plan", host, roles=list(stack.ROLES))
    result = play.run("install_stack", host)
    return play.run("upgrade_result", host, **{"failure": result["msg"]} if result.get("failed") else {})


def must_stop(play, batch):
    play.variables["ansible_play_batch"] = batch
    return play.run("rollout_gate")["must_stop"]


def test_planning_only_reads_the_host(play):
    plan(play, ["a"])
    assert play.orders == [Inspect, ReadHost]
    assert noted().to_json() == {"state": "planned", "message": "package libze1 1 -> 2"}


def test_a_real_run_shows_each_plan_before_the_rollout(play):
    plan(play, ["a"])
    assert "libze1 1 -> 2" in play.shown[0]


def test_both_plans_list_a_stopped_runner_that_the_upgrade_starts(play):
    play.replies[ReadHost] = planning.host(runners=planning.stopped_runner()).facts
    plan(play, ["a"])
    play.run("plan", "a", roles=list(stack.ROLES))
    assert ["xpu-01: enable and start its unit" in text for text in play.shown] == [True, True]


def test_an_upgrade_does_not_promise_to_start_a_runner_that_only_the_inventory_has(play):
    new = RunnerFacts(RunnerSurvey(wanted={"new": Local()}), not_started=["new"])
    play.replies[ReadHost] = planning.host(runners=new).facts
    plan(play, ["a"])
    assert "libze1" in play.shown[0]
    assert "start its unit" not in play.shown[0]


def test_a_host_whose_runner_could_not_return_is_refused_before_its_driver_changes(play):
    play.replies[ReadHost] = planning.host(runners=RunnerFacts(problem="Someone has masked its unit.")).facts
    plan(play, ["a"])
    assert noted().state == "refused"
    assert "Someone has masked its unit." in noted().message


def test_check_mode_ends_with_each_hosts_plan(play, tmp_path):
    play.check_mode = True
    assert all(result["changed"] for result in plan(play))
    play.run("fleet_report", report_folder=str(tmp_path))
    assert [text.split(":")[0].strip() for text in play.shown[-4:]] == [f"Plan for {host}" for host in HOSTS]


def test_check_mode_gives_the_rollout_no_host(play):
    play.check_mode = True
    plan(play)
    assert play.run("rollout")["hosts"] == []


def test_the_rollout_has_a_canary_and_then_batches_of_the_inventorys_size(play):
    plan(play)
    assert play.run("rollout", upgrade_batch=3) == {"changed": False, "hosts": HOSTS, "batch_sizes": [1, 3]}


@pytest.mark.parametrize("runner", [RunnerRow("r", "stopped", "", {}), RunnerRow("r", "drained", "ann", {})])
def test_a_host_that_is_offline_is_not_the_canary(play, runner):
    plan(play)
    play.replies[Inspect] = replace(ONLINE, runners=[runner])
    plan(play, ["a"])
    assert play.run("rollout")["hosts"][0] == "b"


def test_a_host_with_only_a_script_to_rewrite_is_left_alone_and_its_plan_says_so(play, found):
    found |= {"level_zero_packages": Work(warnings=["A key expires."]), "oneapi_script": Work([Change(Kind.FILE, "x")])}
    plan(play, ["a"])
    assert noted().state == "unchanged"
    assert play.shown == ["Plan for a: nothing to change.\n  Note: A key expires."]


def test_a_stack_that_only_awaits_its_check_is_due(play, found):
    found |= {"level_zero_packages": Work(), "install_stack": Work([Change(Kind.PACKAGE, "it is checked")])}
    plan(play, ["a"])
    assert noted().state == "planned"


def test_a_refused_host_is_left_out_and_fails_the_report(play, found, tmp_path):
    plan(play, HOSTS[1:])
    found["oneapi_packages"] = Work(refusals=["You hold libze1."])
    assert plan(play, ["a"]) == [{"changed": False}]
    assert "You hold libze1." in play.shown[-1]
    assert play.run("rollout")["hosts"] == HOSTS[1:]
    assert "did not pass: a (fail)" in play.run("fleet_report", report_folder=str(tmp_path))["msg"]


def test_a_host_that_cannot_be_reached_is_left_out(play):
    plan(play, HOSTS[1:])
    play.replies[Inspect] = lose
    assert plan(play, ["a"]) == [{"changed": False}]
    assert play.run("rollout")["hosts"] == HOSTS[1:]


def test_a_host_that_was_left_out_fails_the_report_although_it_answers_by_then(play, tmp_path):
    plan(play, HOSTS[1:])
    play.replies[Inspect] = lose
    plan(play, ["a"])
    play.replies[Inspect] = ONLINE
    play.run("inspection", "a", smoke=False)
    assert "did not pass: a (fail)" in play.run("fleet_report", report_folder=str(tmp_path)).get("msg", "")


@pytest.mark.parametrize(
    ("ending", "state", "stops"),
    [
        (Ending.PROVEN, "proven", False),
        (Ending.UNCHANGED, "unchanged", False),
        (Ending.UNCHECKED, "unchecked", True),
        (Ending.UNPROVEN, "failed", True),
        (Ending.REBOOT, "reboot", True),
        (Ending.ROLLED_BACK, "rolled-back", True),
        (Ending.HELD, "held", True),
    ],
)
def test_the_rollout_goes_on_only_after_a_host_that_is_proven(play, found, ending, state, stops):
    plan(play)
    upgrade(play, found, Outcome(ending, "Why."))
    assert noted().state == state
    assert must_stop(play, ["b", "c"]) is stops
    assert play.orders[-1] is ReleaseLease


def test_the_canary_waits_for_no_one(play):
    plan(play)
    assert not must_stop(play, ["a"])


def test_one_host_of_a_batch_is_enough_to_stop_the_rollout(play, found):
    plan(play)
    for host, ending in (("a", Ending.PROVEN), ("b", Ending.ROLLED_BACK), ("c", Ending.PROVEN)):
        upgrade(play, found, Outcome(ending), host)
    assert must_stop(play, ["d"])


def test_a_proven_host_whose_runners_do_not_return_has_failed(play, found):
    plan(play)
    upgrade(play, found, Outcome(Ending.PROVEN))
    play.run("upgrade_result", "a", failure="r is stopped.")
    assert noted().to_json() == {"state": "failed", "message": "r is stopped.", "verdict": {}}


def test_a_lost_connection_is_a_failure_that_the_play_can_rescue(play, found):
    plan(play)
    play.replies[ReleaseLease] = lose
    assert upgrade(play, found, lose) == {"changed": False}
    assert noted().message.startswith("The connection to the host was lost.")
    assert must_stop(play, ["b"])


def test_outside_a_rollout_a_lost_host_is_left_to_ansible(play):
    play.replies[ReadHost] = lose
    with pytest.raises(AnsibleConnectionFailure):
        play.run("plan")


def test_a_proven_host_that_stays_leased_stops_the_rollout(play, found):
    plan(play)
    play.replies[ReleaseLease] = lose
    upgrade(play, found, Outcome(Ending.PROVEN))
    assert must_stop(play, ["b"])


def test_the_report_has_the_measurements_before_and_after(play, found, tmp_path):
    plan(play)
    upgrade(play, found, Outcome(Ending.PROVEN, "", JUDGED))
    play.run("fleet_report", report_folder=str(tmp_path))
    assert json.loads((tmp_path / "fleet.json").read_text())["hosts"][0]["upgrade"]["verdict"]["comparison"] == [
        {"device": "card", "metric": "copy", "unit": "GB/s", "before": 10, "after": 11, "slower": False}
    ]
    assert (tmp_path / "fleet.html").read_text().count('class="bar after"') == 1
