from html.parser import HTMLParser

from xpuci.findings import Check, Report
from xpuci.fleet import page, summary

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'
CHECK = Check("smoke.level-zero", "")


def result(driver="26.35", finding=None):
    facts = {
        "profile": "p",
        "cards": ["a", "b"],
        "versions": {"driver": driver},
        "runners": [{"name": "r", "state": "listening"}],
    }
    findings = [CHECK.passed("right", device="a"), finding or CHECK.passed("right", device="b")]
    return {"report": Report(findings, facts).to_json()}


def test_the_odd_host_is_marked_and_an_unreachable_one_never_passes():
    fleet = summary.build(
        {"a": result(), "b": result(), "c": result("26.41"), "d": {"unreachable": True, "msg": "no route"}}, {}
    )
    assert [(host["status"], host["differs"]) for host in fleet["hosts"]] == [
        ("pass", []),
        ("pass", []),
        ("pass", ["driver"]),
        ("unreachable", []),
    ]
    assert (fleet["schema"], fleet["status"]) == (1, "unknown")
    assert "26.41*" in summary.table(fleet)
    assert "no route" in summary.table(fleet)


def test_a_rolled_back_host_fails_although_it_is_healthy():
    fleet = summary.build({"a": result()}, {"a": {"state": "rolled-back", "message": "Rejected.\nwhy"}})
    assert (fleet["status"], fleet["findings"][-1]["evidence"]) == ("fail", "why")


def test_markup_stays_text_on_the_page():
    tags, text = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), text.append
    fleet = summary.build(
        {MARKUP: result(MARKUP, CHECK.failed(MARKUP, device="b", evidence=MARKUP, remedy=MARKUP))}, {}
    )
    parser.feed(page.render(fleet, "today"))
    assert not tags & {"img", "script", "link"}
    assert {MARKUP, "a pass", "b fail"} <= set(text)
