"""The transaction's turns that the lab cannot make. Installing only notes the set, and the check reads its speed."""

from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import packages
from plugins.module_utils.xpuci.cycle import drain, quarantine
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.packages import Package
from plugins.module_utils.xpuci.provision.apt import Offer
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.spec.request import Request
from plugins.module_utils.xpuci.spec.stack_records import PackageSet, Plan
from plugins.module_utils.xpuci.upgrade import deb_cache, planner, undo

OLD, NEW = (PackageSet(name, {"label": name}, {"driver": name}) for name in ("1", "2"))


def boot_after_new_kernel(host, running):
    plan = Plan(OLD, OLD, extras={"linux-image-7.0.0-5": ""}, reboot=["a kernel"])
    assert host.change.begin({"role": plan}).state == "reboot"
    with pytest.raises(XpuciError, match="has not finished"):
        drain.resume(drain.UPGRADE)
    stack_records.REBOOT_OWED.unlink()
    host.kernel = running
    return host.change.begin({"role": Plan(OLD, OLD)})


def test_a_kernel_that_never_booted_is_not_proven(host):
    outcome = boot_after_new_kernel(host, "6.8.0-1")
    assert outcome.state == "rolled-back"
    assert "The host booted 6.8.0-1, not 7.0.0-5" in outcome.message


def test_a_slow_kernel_is_held_until_the_old_speed_is_back(host):
    host.speed = lambda: 100 if host.kernel == "6.8.0-1" else 50
    assert "Boot the previous kernel, 6.8.0-1" in boot_after_new_kernel(host, "7.0.0-5").message
    assert host.change.begin({}).state == "held"
    assert host.unfinished() == ["the quarantined host is checked again, and takes jobs if it passes"]
    host.kernel = "6.8.0-1"
    assert host.change.begin({}).state == "proven"
    assert quarantine.host_hold() is None
    assert drain.current() == []


def test_an_undo_may_be_slower_and_happens_once(host):
    host.speed = lambda: 100 * int(host.driver)
    assert host.change.begin({"role": Plan(NEW, OLD)}).state == "proven"
    states = [host.change.begin(undo.plans(), undo=True).state for _ in range(2)]
    assert states == ["proven", "unchanged"]
    assert host.driver == "1"


def test_a_drain_with_no_journal_is_finished_business(host):
    drain.drain(drain.UPGRADE, "")
    assert host.unfinished() == ["the drain of an upgrade that was cut short is lifted"]
    assert host.change.begin({}).state == "unchanged"
    assert drain.current() == []


def planned(monkeypatch, installed, changes):
    monkeypatch.setattr(deb_cache, "fetch_from_apt", lambda versions, _apt: dict.fromkeys(versions, "sha"))
    monkeypatch.setattr(deb_cache, "flush", lambda _files: None)
    apt = SimpleNamespace(
        update=lambda: None, simulate=lambda *_: changes, exact_dependencies=lambda _: {}, dependencies=lambda _: {}
    )
    apt.offers = lambda names: {name: [Offer("2", ""), Offer("1", "")] for name in names}
    now = {name: Package(version, held=False, complete=True) for name, version in installed.items()}
    monkeypatch.setattr(packages, "require_installed", lambda: now)
    request = Request("2", {"driver": "2"}, owns=["driver", "shared", "new"])
    return planner.Planner(planner.compare("role", request), apt).plan()


def test_a_rollback_removes_only_what_was_absent_before(host, monkeypatch):
    back = planned(monkeypatch, {"driver": "1", "shared": "1"}, {"driver": "2", "shared": "2", "new": "2"}).reverse()
    assert back.target.packages == {"driver": "1", "shared": "1"}
    assert back.remove == ["new"]
    assert sorted(back.target.files) == ["driver", "shared"]


def test_a_rerun_after_a_reboot_by_hand_keeps_the_way_back(host, monkeypatch):
    first = planned(monkeypatch, {"driver": "1"}, {"driver": "2"})
    stack_records.save_journal(stack_records.Journal(stack_records.Phase.JUDGING, {"role": first}))
    assert planned(monkeypatch, {"driver": "2"}, {}).fallback == first.fallback


def test_a_change_that_would_remove_someone_elses_package_is_refused(host, monkeypatch):
    with pytest.raises(XpuciError, match="would remove xpu-smi"):
        planned(monkeypatch, {"driver": "1"}, {"driver": "2", "xpu-smi": None})
