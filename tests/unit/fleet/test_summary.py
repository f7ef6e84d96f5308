from html.parser import HTMLParser

import pytest

from plugins.module_utils.xpuci.findings import Check, Report
from plugins.module_utils.xpuci.spec.inspection import Inspection
from plugins.plugin_utils.fleet import page, summary
from plugins.plugin_utils.fleet.notes import Answer, Upgrade, UpgradeState

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
CHECK = Check("smoke.level-zero", "")
RUNNER = {"name": "r", "state": "listening", "reason": "", "of_another_release": [1]}


def answer(driver="26.35", finding=None, profile="p", inconclusive=False):
    facts = {"profile": profile, "cards": ["a", "b"], "versions": {"driver": driver}, "runners": [RUNNER]}
    findings = [CHECK.passed("right", device="a"), finding or CHECK.passed("right", device="b")]
    return Answer(Inspection.of(Report(findings, facts, inconclusive)))


def fleet_of(answers, upgrade=None):
    return summary.build([summary.row(name, it, upgrade) for name, it in answers.items()])


def test_the_odd_host_is_marked_and_an_unreachable_one_never_passes():
    lost = Answer.missing("no route", is_unreachable=True)
    fleet = fleet_of({"a": answer(), "b": answer(), "c": answer("26.41"), "d": lost})
    assert [(host.status, host.differs) for host in fleet.hosts] == [
        ("pass", []),
        ("pass", []),
        ("pass", ["driver"]),
        ("unreachable", []),
    ]
    assert fleet.status == "unknown"
    assert "26.41*" in summary.table(fleet)
    assert "no route" in summary.table(fleet)


def test_hosts_of_different_profiles_are_not_compared():
    fleet = fleet_of({"a": answer(), "b": answer("26.41", profile="q")})
    assert "*" not in summary.table(fleet)


@pytest.mark.parametrize("given", [None, answer(inconclusive=True)], ids=["not asked", "inconclusive"])
def test_a_host_with_no_verdict_has_not_passed(given):
    assert summary.row("a", given).status == "unknown"


def test_a_warning_passes_and_shows_in_the_fleets_status():
    fleet = fleet_of({"a": answer(), "b": answer(finding=CHECK.warned("hot", remedy=""))})
    assert fleet.hosts[1].has_passed
    assert fleet.status == "warn"


def test_a_rolled_back_host_fails_although_it_is_healthy():
    fleet = fleet_of({"a": answer()}, Upgrade(UpgradeState.ROLLED_BACK, "Rejected.\nwhy")).to_json()
    assert fleet["status"] == "fail"
    assert fleet["findings"][-1]["evidence"] == "why"


def test_the_json_has_the_shape_of_release_0_1_0():
    right = {"id": CHECK.id, "status": "pass", "summary": "right", "evidence": "", "remedy": ""}
    findings = [right | {"device": card} for card in "ab"]
    assert fleet_of({"x": answer()}, Upgrade(UpgradeState.PLANNED, "due")).to_json() == {
        "schema": 1,
        "status": "pass",
        "findings": [finding | {"host": "x"} for finding in findings],
        "hosts": [
            {
                "name": "x",
                "status": "pass",
                "profile": "p",
                "cards": {"a": "pass", "b": "pass"},
                "versions": {"driver": "26.35"},
                "runners": [RUNNER],
                "findings": findings,
                "upgrade": {"state": "planned", "message": "due"},
                "differs": [],
            }
        ],
    }


def test_markup_stays_text_on_the_page():
    tags, text = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    fleet = fleet_of({MARKUP: answer(MARKUP, CHECK.failed(MARKUP, device="b", evidence=MARKUP, remedy=MARKUP))})
    parser.feed(page.render(fleet, "today"))
    assert not tags & {"img", "script", "link"}
    assert {MARKUP, "a pass", "b fail"} <= set(text)
