"""Starting the runners' units, and judging whether each is in service."""

import time
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import paths, systemd
from plugins.module_utils.xpuci.cycle import drain, service, state, status
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.runner import records
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.registration import Registration
from plugins.module_utils.xpuci.steps import online

UNIT = "xpuci-runner@a.service"


@pytest.fixture
def units(host_root, monkeypatch):
    """The runner `a` is registered, and its unit is enabled."""

    def stopped(units):
        made.asked += units
        return [unit for unit in units if unit in made.stopped]

    made = SimpleNamespace(stopped=[], asked=[], told=[], link=paths.SYSTEMD_UNITS / "multi-user.target.wants" / UNIT)
    monkeypatch.setattr(service, "_stopped", stopped)
    monkeypatch.setattr(systemd, "systemctl", lambda *arguments: made.told.append(arguments))
    monkeypatch.setattr(service, "_START_SECONDS", 0)
    monkeypatch.setattr(status, "stack_versions", lambda: {"kernel": "6.17"})
    made.link.parent.mkdir(parents=True)
    made.link.symlink_to(paths.RUNNER_UNIT_TEMPLATE)
    monkeypatch.setattr(config, "load", lambda: config.HostConfig(seats=(config.Seat("a", "gha"),)))
    records.save(records.RegistrationRecord(Registration("a", "gha", "http://127.0.0.1/acme")))
    return made


def enter(phase, reason=""):
    state.write("a", state.State(phase, time.time() - 5, state.configuration_stamp("a"), reason))


def test_a_runner_that_listens_needs_nothing_of_systemd(units):
    enter(Phase.LISTENING)
    checked = online.start_runners()
    assert checked.work.changes == []
    assert checked.summary[0] == "a is listening."
    assert units.asked + units.told == []


def test_a_stopped_unit_is_found(units):
    units.stopped.append(UNIT)
    assert service.not_started(["a"]) == ["a"]


def test_a_masked_unit_is_refused_with_its_remedy(units):
    (paths.SYSTEMD_UNITS / UNIT).symlink_to("/dev/null")
    with pytest.raises(XpuciError, match=f"systemctl unmask {UNIT}"):
        service.not_started(["a"])


def test_one_between_two_jobs_is_not_taken_for_stopped(units):
    assert service.not_started(["a"]) == []


def test_a_unit_that_runs_and_is_disabled_is_enabled(units):
    enter(Phase.LISTENING)
    units.link.unlink()
    assert [change.text for change in online.start_runners().work.changes] == ["a: enable and start its unit"]
    assert units.told == [("enable", "--now", UNIT)]


def test_a_runner_that_is_turned_away_fails_with_its_reason(units):
    enter(Phase.RETRYING, "GitHub has dropped it.")
    with pytest.raises(XpuciError, match="a is retrying: GitHub has dropped it"):
        online.start_runners()


def test_the_runs_own_drain_is_lifted_and_an_admins_stays(units):
    enter(Phase.DRAINED)
    for owner in (drain.PLAY, "ops"):
        drain.drain(owner, "")
    online.start_runners()
    assert [entry.owner for entry in drain.current()] == ["ops"]


def test_one_that_retries_a_failed_update_only_gets_a_warning(units):
    enter(Phase.UPDATING, "No route.")
    state.write_record("a", state.RunnerRecord(update_failure="No route."))
    assert online.start_runners().work.warnings[0].startswith("a: No route.")


@pytest.mark.parametrize(("surely_accepted", "is_watched"), [([], True), (["another"], True), (["a"], False)])
def test_a_runner_that_has_just_begun_to_listen_is_watched_unless_its_version_cannot_be_retired(
    units, monkeypatch, surely_accepted, is_watched
):
    pauses = []
    monkeypatch.setattr(service, "_START_SECONDS", 600)
    monkeypatch.setattr(service, "_SETTLE_SECONDS", 4)
    monkeypatch.setattr(time, "sleep", lambda seconds: pauses.append(seconds) or enter(Phase.LISTENING))
    state.write("a", state.State(Phase.LISTENING, time.time(), state.configuration_stamp("a"), ""))
    online.start_runners(surely_accepted)
    assert bool(pauses) is is_watched
