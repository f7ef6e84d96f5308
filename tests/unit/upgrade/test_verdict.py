"""When a change is kept."""

import json
from dataclasses import asdict

import pytest

from plugins.module_utils.xpuci.findings import Check, Report
from plugins.module_utils.xpuci.smoke import measure
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.upgrade import verdict

CHECK = Check("smoke.level-zero", "")
STEADY = [100, 100, 101, 99, 100]


def report(speeds, finding=None):
    measurements = measure.summarise({"card": "a", "metric": "compute", "value": speed} for speed in speeds)
    return Report([finding or CHECK.passed("right")], {"measurements": list(map(asdict, measurements)), "versions": {}})


@pytest.mark.parametrize(
    ("before", "runs", "kept"),
    [
        (STEADY, [[85] * 5], True),
        (STEADY, [[70] * 5, [70] * 5], False),
        (STEADY, [[70] * 5, STEADY], True),
        ([60, 80, 100, 120, 140], [[70] * 5], True),
    ],
    ids=["within the limit", "slow twice", "slow once", "within the spread"],
)
def test_speed(before, runs, kept):
    found = verdict.judge(lambda: report(runs.pop(0)), report(before).to_json(), 20)
    assert (not found.problems, runs) == (kept, [])
    assert ("SLOWER" in verdict.table(found)) is not kept


@pytest.mark.parametrize("finding", [CHECK.failed("wrong", remedy="mend"), CHECK.skipped("no compiler")])
def test_neither_a_failure_nor_not_knowing_is_kept(finding):
    assert verdict.judge(lambda: report(STEADY, finding), report(STEADY).to_json(), 20).problems[0] == finding.summary


def test_a_measurement_that_is_lost_is_a_regression():
    before = report(STEADY)
    before.measurements += measure.summarise([{"card": "a", "metric": "card-to-card", "value": 1}])
    assert verdict.judge(lambda: report(STEADY), before.to_json(), 20).problems == [
        "a card-to-card can no longer be measured."
    ]


def test_a_judgement_has_the_shape_that_stored_journals_have():
    before, after = report([100]), report([90])
    before.facts["versions"], after.facts["versions"] = {"kernel": "6.14"}, {"kernel": "6.17"}
    row = {"device": "a", "metric": "compute", "unit": "GFLOP/s", "before": 100.0, "after": 90.0, "slower": False}
    assert asdict(verdict.judge(lambda: after, before.to_json(), 20)) == {
        "problems": [],
        "comparison": [row],
        "before": {"status": "pass", "kernel": "6.14"},
        "after": {"status": "pass", "kernel": "6.17"},
    }


def test_a_rejection_that_the_first_release_stored_opens_and_is_stored_as_it_was(host):
    row = {"device": "a", "metric": "compute", "unit": "GFLOP/s", "before": 100.0, "after": 50.0, "slower": True}
    stored = {"problems": ["Slow."], "comparison": [row], "before": {"status": None}, "after": {"status": "pass"}}
    stack_records.JOURNAL.write_text(json.dumps({"schema": 1, "phase": "restoring", "plans": {}, "rejection": stored}))
    stack_records.save_journal(stack_records.journal())
    assert json.loads(stack_records.JOURNAL.read_text())["rejection"] == stored


def test_a_sick_host_that_is_cured_is_kept():
    assert (
        verdict.judge(lambda: report(STEADY), report([], CHECK.failed("hung", remedy="")).to_json(), 20).problems == []
    )


@pytest.mark.parametrize(("waived", "kept"), [([], False), (["smoke.peer-copy"], True)])
def test_a_baselines_copies_between_cards_are_missed_unless_waived(waived, kept):
    before, after = report(STEADY), report(STEADY)
    before.measurements += measure.summarise([{"card": "a", "metric": "card-to-card", "value": 1}])
    after.facts["waived"] = waived
    assert (not verdict.judge(lambda: after, before.to_json(), 20).problems) is kept
