"""How a playbook starts the runners' units, and what it takes for a runner that has settled."""

import time

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cycle import service, state, status
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.errors import CannotTellError

ONE, TWO = paths.runner_unit("one"), paths.runner_unit("two")


def start_at_boot(*units):
    (wants := paths.SYSTEMD_UNITS / "multi-user.target.wants").mkdir(parents=True)
    for unit in units:
        (wants / unit).symlink_to(paths.RUNNER_UNIT_TEMPLATE)


@pytest.mark.parametrize(
    ("answers", "at_boot", "commands"),
    [
        ("active activating", (ONE, TWO), []),
        ("active failed", (ONE, TWO), [f"enable --now {TWO}"]),
        ("active", (TWO,), [f"enable --now {ONE}"]),
    ],
)
def test_only_a_unit_that_is_stopped_or_disabled_is_enabled(host_root, program, answers, at_boot, commands):
    calls = program("systemctl", f"echo {answers}")
    start_at_boot(*at_boot)
    service.enable(["one", "two"])
    assert calls()[1:] == commands


def test_a_silent_systemd_is_an_error(host_root, program):
    program("systemctl", "echo 'Failed to connect to bus' >&2")
    start_at_boot(ONE)
    with pytest.raises(CannotTellError, match="Failed to connect to bus"):
        service.enable(["one"])


@pytest.mark.parametrize(
    ("phase", "age", "is_current", "has_settled"),
    [
        (Phase.LISTENING, 5, True, True),
        (Phase.LISTENING, 5, False, False),
        (Phase.LISTENING, -5, True, False),
        (Phase.BUSY, 5, False, True),
        (Phase.CHECKING, 5, True, False),
        (Phase.CONNECTING, 5, True, False),
        (Phase.UPDATING, 5, True, False),
        (Phase.DRAINED, 5, True, False),
        (Phase.QUARANTINED, 5, True, False),
        (Phase.QUARANTINED, -5, True, True),
    ],
)
def test_a_play_waits_for_a_state_that_follows_from_todays_settings(
    provision, monkeypatch, phase, age, is_current, has_settled
):
    provision()
    stamp = state.configuration_stamp("one") if is_current else "yesterday's"
    state.write("one", state.State(phase, time.time() - age, stamp))
    waits = []

    def wait(seconds):
        waits.append(seconds)
        state.write("one", state.State(Phase.BUSY, time.time(), stamp))

    monkeypatch.setattr(service.time, "sleep", wait)
    monkeypatch.setattr(status, "stack_versions", dict)
    service.await_listening(["one"])
    assert (not waits) is has_settled
