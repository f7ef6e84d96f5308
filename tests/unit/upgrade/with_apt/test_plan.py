"""The controller's plan beside what apt and dpkg then do."""

import pytest

from lab.stack_host import ARC, COMPILER, NEXT, OURS, PPA, RUNTIME, THEIRS
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.spec.work import Kind
from plugins.plugin_utils.plan import stack

ROUTES = {
    "release": {},
    "newer release": {"level_zero_version": NEXT},
    "distro": {"level_zero_route": "distro", "level_zero_version": ""},
    "ppa": {"level_zero_route": "ppa", "level_zero_version": ""},
}


def lines(work):
    return [f"{change.kind.value} {change.text}" for change in work.changes]


@pytest.mark.parametrize(
    ("first", "second"), [("release", "newer release"), ("release", "ppa"), ("ppa", "distro"), ("distro", "release")]
)
def test_the_plan_names_each_installed_package_that_then_moves_and_afterwards_nothing(host, first, second):
    host.add_ppa()
    host.provision(**ROUTES[first])
    before, work = host.versions(), host.plan(**ROUTES[second])
    host.provision(**ROUTES[second])
    after = host.versions()
    moved = {f"{name} {version}" for name, version in before.items() if after.get(name) != version}
    assert f"{RUNTIME} {before[RUNTIME]}" in moved
    assert moved <= {" ".join(change.text.split()[:2]) for change in work.changes}
    assert {change.text.split()[0] for change in work.changes if change.kind is Kind.REMOVAL} <= before.keys() - after
    assert not host.plan(**ROUTES[second]).is_due


def test_on_the_release_route_the_host_reports_the_very_lines_that_were_planned(host):
    host.provision(level_zero_version=NEXT)
    planned, done = lines(host.plan()), lines(host.prepare().work)
    assert f"package {RUNTIME} {NEXT} -> {OURS}, a downgrade" in planned
    assert [line for line in planned if "downgrade" in line] == [line for line in done if "downgrade" in line]


@pytest.mark.usefixtures("in_use")
def test_replacing_someones_driver_and_source_is_said_to_disturb_them(host):
    disturbing = [change.text for change in host.plan(consent=True).changes if change.disturbs_others]
    assert f"{RUNTIME} {THEIRS} -> {OURS}, a downgrade; xpuci did not install it" in disturbing
    assert f"libigc2 {THEIRS}; xpuci did not install it" in disturbing
    assert any(text.endswith(f"{PPA} is switched off") for text in disturbing)


def test_a_hold_that_was_lifted_is_found(host):
    host.provision()
    host.run("apt-mark unhold libze1")
    assert lines(host.plan()) == [f"package the driver set: repair release {OURS}", "package libze1: put on hold again"]


def test_a_damaged_package_is_found(host):
    host.provision()
    (host.root / "var/lib/dpkg/info/libze1.list").unlink()
    assert "package libze1: installed again, since files are missing or changed" in lines(host.plan())


def test_a_link_that_has_gone_is_found(host):
    host.add_oneapi()
    [link] = host.provision("oneapi").target.links
    assert not host.plan("oneapi").is_due
    (host.root / "compiler").unlink()
    assert f"file {link} becomes a link to /opt/intel/oneapi/compiler/2025.3" in lines(host.plan("oneapi"))


def test_an_older_build_of_the_compiler_is_one_line_that_says_downgrade(host):
    host.add_oneapi()
    host.provision("oneapi")
    [line] = [line for line in lines(host.plan("oneapi", oneapi_version="2025.3.1")) if "intel-oneapi" in line]
    source = host.root / "oneapi"
    assert line == f"package {COMPILER} with its parts 2025.3.2-1 -> the newest 2025.3.1 from {source}, a downgrade"


def test_a_rollback_is_planned_from_version_to_version(host):
    host.provision()
    stack_records.save_previous({"level_zero": host.provision(level_zero_version=NEXT).fallback})
    planned = lines(stack.rollback_work(host.as_planned(ARC, {})))
    assert planned[0] == f"package the driver set: release {NEXT} -> release {OURS}"
    assert f"package {RUNTIME} {NEXT} -> {OURS}, a downgrade" in planned


def test_a_damaged_record_of_the_sets_before_stops_only_a_rollback(host):
    host.provision()
    stack_records.PREVIOUS.write_text("{")
    assert not host.plan().is_due
    with pytest.raises(XpuciError, match="is damaged"):
        stack.rollback_work(host.as_planned(ARC, {}))


def test_a_damaged_record_of_the_last_kernel_is_a_refusal_and_no_failed_read(host):
    host.provision()
    stack_records.KERNEL_LEFT.write_text("{")
    read = host.as_planned(ARC, {})
    with pytest.raises(XpuciError, match="is damaged"):
        stack.packages_work("level_zero", read)
