from dataclasses import replace

from plugins.module_utils.xpuci.spec.work import Change, Kind, Work, new_file, new_package
from plugins.plugin_utils.plan import wording
from plugins.plugin_utils.plan.whole import Plan

FILE = Change(Kind.FILE, "/etc/xpuci/cycle.json is rewritten", waits_for_jobs=False)
PACKAGE = Change(Kind.PACKAGE, "libze1 1.24.1 -> 1.25.0")
RENUMBERING = Change(Kind.ACCOUNT, "render gets the id 992", disturbs_others=True)


def render(*changes, **more):
    return wording.render("xpu-01", Plan({str(n): Work([it]) for n, it in enumerate(changes)}, **more))


def test_what_disturbs_others_stands_first_and_the_rest_by_kind():
    assert render(FILE, PACKAGE, RENUMBERING, busy_runners=["a"], warnings=["Secure Boot may be on."]).splitlines() == [
        "Plan for xpu-01:",
        "  Other users of the host would notice:",
        "    account  render gets the id 992",
        "  Other changes:",
        "    package  libze1 1.24.1 -> 1.25.0",
        "    file     /etc/xpuci/cycle.json is rewritten",
        "  Running jobs are waited for, and the runners take no new one until the run ends. Busy now: a.",
        "  Note: Secure Boot may be on.",
    ]


def test_it_says_when_no_job_is_waited_for():
    assert render(FILE, busy_runners=["a"]).endswith("Jobs go on running, and none is waited for.")


def test_a_change_that_two_steps_need_stands_once():
    assert render(PACKAGE, PACKAGE).count("libze1") == 1


def test_a_hosts_text_cannot_add_a_line_or_steer_the_terminal():
    shown = render(Change(Kind.RESTART, "Docker under x\n  Changes:\x1b[2J"), warnings=["a\nb"])
    assert len(shown.splitlines()) == 5
    assert "\x1b" not in shown


def test_changes_that_are_alike_make_one_list():
    assert render(new_package("git"), PACKAGE, new_package("libze-dev", "1.25.0"), new_file("/a")).splitlines()[
        2:5
    ] == [
        "    package  new: git, libze-dev 1.25.0",
        "    package  libze1 1.24.1 -> 1.25.0",
        "    file     new: /a",
    ]


def test_a_long_list_is_broken_between_its_items_and_loses_none():
    names = [f"package-{number} 1.{number}" for number in range(40)]
    lines = render(*(new_package(*name.split()) for name in names)).splitlines()[2:-1]
    assert max(map(len, lines)) <= 120
    assert [
        name for line in lines for name in line[len("    package  ") :].removeprefix("new: ").rstrip(",").split(", ")
    ] == names


def test_what_disturbs_others_keeps_a_line_of_its_own():
    theirs = [replace(new_package(name), disturbs_others=True) for name in ("a", "b")]
    assert render(*theirs).splitlines()[2:4] == ["    package  a is installed", "    package  b is installed"]
