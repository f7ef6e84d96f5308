"""A speed baseline moves only up, or on request."""

import json

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.smoke import measure


def statuses(host, *speeds, **options):
    found = []
    for speed in speeds:
        host.speed = speed
        found.append(host.smoke("full", **options).status)
    return found


def test_the_baseline_does_not_follow_a_card_that_gets_slower_bit_by_bit(host):
    assert statuses(host, 100, 85, 72) == ["pass", "pass", "warn"]


def test_two_faster_runs_in_a_row_raise_it_to_the_lower_one(host):
    assert statuses(host, 100, 200, 150, 125, 100) == ["pass", "pass", "pass", "pass", "warn"]


def test_one_lucky_run_does_not_raise_it(host):
    assert statuses(host, 100, 200, 100, 200, 100) == ["pass"] * 5


def test_a_faster_stack_that_is_still_being_judged_does_not_raise_it(host):
    statuses(host, 100)
    paths.UPGRADE_JOURNAL.touch()
    assert statuses(host, 200, 200, 100) == ["pass"] * 3


def test_it_moves_down_on_request(host):
    statuses(host, 100, 50)
    assert "--new-baseline" in host.smoke("full").findings[-1].remedy
    assert statuses(host, 50, new_baseline=True) == ["pass"]
    assert statuses(host, 50) == ["pass"]


def test_a_card_takes_its_baseline_to_another_runner(host):
    statuses(host, 100)
    host.seat(renamed=(host.A,))
    assert statuses(host, 50, 50, runner="renamed") == ["warn", "warn"]


def test_a_user_saves_no_baseline(host):
    host.euid = 1000
    statuses(host, 100)
    assert not measure.BASELINES.exists()


def test_the_first_releases_baseline_opens(host):
    figure = {"device": host.A, "metric": "compute", "unit": "GFLOP/s", "samples": [99.0, 101.0]}
    measure.BASELINES.mkdir()
    stored = {"schema": 1, "measurements": [figure | {"median": 100.0, "spread": 1.0}]}
    (measure.BASELINES / "one.json").write_text(json.dumps(stored))
    assert statuses(host, 70) == ["warn"]


@pytest.mark.parametrize("content", ["{", '{"schema": 1, "measurements": [{}]}', '{"schema": 2}'])
def test_a_baseline_that_cannot_be_read_is_a_warning_and_is_left_alone(host, content):
    measure.BASELINES.mkdir()
    (measure.BASELINES / "one.json").write_text(content)
    assert statuses(host, 100) == ["warn"]
    assert (measure.BASELINES / "one.json").read_text() == content
