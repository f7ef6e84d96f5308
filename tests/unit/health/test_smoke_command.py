"""`xpuci smoke` on a host with two listening runners."""

import json
import time
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cli import smoke
from plugins.module_utils.xpuci.cli.main import main
from plugins.module_utils.xpuci.cycle import locks, state
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.health import record
from plugins.module_utils.xpuci.spec import checks, config


class Clock:
    """It moves only when the command sleeps. `alarms` has what happens meanwhile, by the second."""

    def __init__(self):
        self.now, self.alarms = 0, {}

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds
        for due in [due for due in self.alarms if due <= self.now]:
            self.alarms.pop(due)()


@pytest.fixture(autouse=True)
def clock(host, monkeypatch):
    monkeypatch.delenv(config.NAME_VARIABLE, raising=False)
    monkeypatch.setattr(smoke.seats, "pwd", SimpleNamespace(getpwuid=lambda _: SimpleNamespace(pw_name="admin")))
    monkeypatch.setattr(smoke, "time", clock := Clock())
    return clock


def enter(name, phase):
    state.write(name, state.State(phase, time.time(), ""))


def test_every_runners_cards_are_in_one_report(host, capsys):
    assert main(["smoke", "--json", "--level", "full", "--image", "acme/ci"]) == 0
    facts = json.loads(capsys.readouterr().out)["facts"]
    assert facts["cards"] == [host.A, host.B, host.C]
    assert [finding["device"] for finding in facts["images"]["acme/ci"]] == [host.A, host.B, host.C]


def test_one_bad_card_fails_the_whole_host(host):
    host.broken[host.C] = checks.SYCL
    assert main(["smoke"]) == 1


def test_a_named_runner_does_not_answer_for_its_neighbour(host):
    host.broken[host.C] = checks.SYCL
    assert main(["smoke", "--runner", "one"]) == 0


@pytest.mark.parametrize("euid", [0, 1000])
def test_a_busy_runners_cards_are_left_alone(host, euid):
    host.euid = euid
    enter("one", Phase.BUSY)
    with locks.seat("one"):
        assert main(["smoke", "--runner", "one"]) == 3
    assert host.levels == []


def test_a_job_may_check_its_own_cards(host, monkeypatch):
    host.euid = 1000
    monkeypatch.setenv(config.NAME_VARIABLE, "one")
    enter("one", Phase.BUSY)
    assert main(["smoke"]) == 0
    assert host.levels == ["standard"]


@pytest.mark.parametrize(
    ("options", "euid", "words"),
    [
        (["--new-baseline"], 0, "Only root's full check"),
        (["--new-baseline", "--level=full"], 1000, "Only root's full check"),
        (["--timeout=0"], 0, "more than 0"),
        (["--runner=three"], 0, "Its runners: one, two."),
        (["--image=--privileged"], 0, "is not the name of an image"),
        (["--image=a"] * 33, 0, "List 32 at most"),
    ],
)
def test_misuse_is_refused_before_any_card_is_loaded(host, capsys, options, euid, words):
    host.euid = euid
    assert main(["smoke", *options]) == 2
    assert words in capsys.readouterr().err
    assert host.levels == []


@pytest.mark.parametrize("euid", [0, 1000])
def test_a_failed_check_returns_only_once_its_runner_has_stopped_listening(host, clock, euid):
    host.broken[host.A], host.euid = checks.SYCL, euid
    clock.alarms[3] = lambda: enter("one", Phase.QUARANTINED)
    assert main(["smoke", "--runner", "one"]) == 1
    assert state.read("one").phase is Phase.QUARANTINED
    assert clock.now == pytest.approx(3, abs=0.2)


def test_the_runner_has_its_cards_back_while_the_check_waits_for_it(host, clock):
    host.broken[host.A], free = checks.SYCL, []

    def try_the_seat():
        with locks.seat("one", wait=False) as is_free:
            free.append(is_free)

    clock.alarms[1] = try_the_seat
    main(["smoke", "--runner", "one"])
    assert free == [True]


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda host: paths.live_state("one").unlink(),
        lambda host: record.update(host.A, lambda _: record.HealthRecord()),
    ],
    ids=["its unit has ended", "another check has cleared the card"],
)
def test_the_wait_ends_when_there_is_nothing_to_wait_for(host, clock, meanwhile):
    host.broken[host.A] = checks.SYCL
    clock.alarms[2] = lambda: meanwhile(host)
    main(["smoke", "--runner", "one"])
    assert clock.now == pytest.approx(2, abs=0.2)


def test_a_runner_that_never_signs_off_holds_the_report_up_for_ten_seconds(host, clock):
    host.broken[host.A] = checks.SYCL
    assert main(["smoke", "--runner", "one"]) == 1
    assert clock.now == pytest.approx(10, abs=0.2)


def test_a_passed_check_does_not_wait(clock):
    main(["smoke"])
    assert clock.now == 0
