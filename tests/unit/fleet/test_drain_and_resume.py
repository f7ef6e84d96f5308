"""The actions of drain.yml and resume.yml, with the host's own code behind them."""

import pytest

from plugins.module_utils.xpuci import processes
from plugins.module_utils.xpuci.cycle import drain, state
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.orders import DrainRunners, ResumeRunners
from plugins.module_utils.xpuci.steps import dispatch
from plugins.module_utils.xpuci.steps.context import Context


@pytest.fixture(autouse=True)
def host(play, host_root, monkeypatch):
    def carry_out(order):
        return dispatch.carry_out(order, Context(play.calls[-1][1], play.check_mode))

    seats = tuple(config.Seat(name, "runner") for name in ("one", "two"))
    monkeypatch.setattr(config, "load", lambda: config.HostConfig(seats=seats))
    monkeypatch.setattr(processes, "everyone", list)
    play.replies = {DrainRunners: carry_out, ResumeRunners: carry_out}
    play.variables["xpuci_drain_owner"] = "ops"


def drains():
    return [(entry.runner, str(entry)) for entry in drain.current()]


def test_a_drain_has_its_owner_and_its_reason(play):
    assert play.run("drain", drain_reason="cabling")["changed"]
    assert drains() == [(None, "ops: cabling")]


def test_a_second_drain_changes_nothing(play):
    play.run("drain")
    assert not play.run("drain")["changed"]


def test_check_mode_shows_the_drain_and_sets_none(play):
    play.check_mode = play.diff = True
    assert play.run("drain", drain_reason="cabling")["diff"][-1]["after"] == "the whole host, by ops: cabling\n"
    assert drains() == []


def test_only_the_named_runners_of_this_host_are_drained(play):
    play.run("drain", drain_runners="two, elsewhere")
    assert drains() == [("two", "ops")]


@pytest.mark.parametrize("module", ["drain", "resume"])
def test_a_host_with_none_of_the_named_runners_is_left_alone(play, module):
    drain.drain("ops", "", ["one"])
    assert not play.run(module, drain_runners="elsewhere")["changed"]
    assert play.warnings == ["xpu-01: This host has none of the runners elsewhere."]


def test_no_person_can_drain_in_a_plays_name(play):
    assert "cannot own a drain" in play.run("drain", drain_owner=drain.PLAY)["msg"]


@pytest.mark.parametrize("check_mode", [False, True])
def test_ones_own_drain_is_no_obstacle(play, check_mode):
    drain.drain("ops", "")
    play.check_mode = check_mode
    assert play.run("resume") == {"changed": True, "changes": ["runner all: resumed"]}
    assert bool(drains()) is check_mode


@pytest.mark.parametrize("check_mode", [False, True])
def test_someone_elses_drain_fails_the_resume(play, check_mode):
    drain.drain("ann", "cabling")
    play.check_mode = check_mode
    result = play.run("resume")
    assert result["failed"]
    assert result["msg"].startswith("Still offline: drained by ann: cabling.")


def test_force_lifts_someone_elses_drain(play):
    drain.drain("ann", "cabling")
    play.run("resume", resume_force=True)
    assert drains() == []


@pytest.mark.parametrize(("check_mode", "expected"), [(False, [["one"]]), (True, [])])
def test_only_a_real_resume_has_the_runners_check_again(play, monkeypatch, check_mode, expected):
    asked = []
    monkeypatch.setattr(state, "request_rechecks", asked.append)
    play.check_mode = check_mode
    play.run("resume", drain_runners="one")
    assert asked == expected
