"""The transaction's turns that the lab cannot stage. Installing only notes the set, and the check reads its speed."""

from types import SimpleNamespace

import pytest

from xpuci.cycle import drain, quarantine
from xpuci.errors import XpuciError
from xpuci.packages import Package
from xpuci.provision.apt import Offer
from xpuci.upgrade import records, shelf, stage, switch, transaction
from xpuci.upgrade.records import PackageSet, Plan
from xpuci.upgrade.request import Request

OLD, NEW = (PackageSet(name, {"label": name}, {"driver": name}) for name in ("1", "2"))


def boot_after_new_kernel(host, running):
    plan = Plan(OLD, OLD, extras={"linux-image-7.0.0-5": ""}, reboot=["a kernel"])
    assert host.change.begin({"role": plan}).state == "reboot"
    with pytest.raises(XpuciError, match="has not finished"):
        drain.resume(drain.UPGRADE)
    records.REBOOT_OWED.unlink()
    host.kernel = running
    return host.change.begin({"role": Plan(OLD, OLD)})


def test_a_kernel_that_never_booted_is_not_proven(host):
    outcome = boot_after_new_kernel(host, "6.8.0-1")
    assert (outcome.state, "The host booted 6.8.0-1, not 7.0.0-5" in outcome.message) == ("rolled-back", True)


def test_a_slow_kernel_is_held_until_the_old_speed_is_back(host):
    host.speed = lambda: 100 if host.kernel == "6.8.0-1" else 50
    assert "Boot the previous kernel, 6.8.0-1" in boot_after_new_kernel(host, "7.0.0-5").message
    assert (host.change.begin({}).state, transaction.unfinished()) == ("held", "prove the quarantined host again")
    host.kernel = "6.8.0-1"
    assert (host.change.begin({}).state, quarantine.host_hold(), drain.current()) == ("proven", None, [])


def test_an_undo_may_be_slower_and_happens_once(host):
    host.speed = lambda: 100 * int(host.driver)
    assert host.change.begin({"role": Plan(NEW, OLD)}).state == "proven"
    states = [host.change.begin(transaction.rollback_plans(), undo=True).state for _ in range(2)]
    assert (states, host.driver) == (["proven", "unchanged"], "1")


def test_a_drain_with_no_journal_is_finished_business(host):
    drain.drain(drain.UPGRADE, "")
    assert transaction.unfinished()
    assert (host.change.begin({}).state, drain.current()) == ("unchanged", [])


def staged(monkeypatch, installed, changes):
    monkeypatch.setattr(shelf, "fetch_from_apt", lambda versions, _apt: dict.fromkeys(versions, "sha"))
    monkeypatch.setattr(shelf, "flush", lambda _files: None)
    apt = SimpleNamespace(
        update=lambda: None, simulate=lambda *_: changes, exact_dependencies=lambda _: {}, dependencies=lambda _: {}
    )
    apt.offers = lambda names: {name: [Offer("2", ""), Offer("1", "")] for name in names}
    now = {name: Package(version, held=False, complete=True) for name, version in installed.items()}
    return stage.Staging(
        "role", Request("2", {"driver": "2"}, owns=["driver", "shared", "new"]), apt, installed=now
    ).plan()


def test_a_rollback_removes_only_what_was_absent_before(host, monkeypatch):
    undo = switch.reverse(
        staged(monkeypatch, {"driver": "1", "shared": "1"}, {"driver": "2", "shared": "2", "new": "2"})
    )
    assert (undo.target.packages, undo.remove) == ({"driver": "1", "shared": "1"}, ["new"])
    assert sorted(undo.target.files) == ["driver", "shared"]


def test_a_rerun_after_a_reboot_by_hand_keeps_the_way_back(host, monkeypatch):
    first = staged(monkeypatch, {"driver": "1"}, {"driver": "2"})
    records.save_journal(records.Journal(records.Phase.JUDGING, {"role": first}))
    assert staged(monkeypatch, {"driver": "2"}, {}).fallback == first.fallback


def test_a_change_that_would_remove_someone_elses_package_is_refused(host, monkeypatch):
    with pytest.raises(XpuciError, match="would remove xpu-smi"):
        staged(monkeypatch, {"driver": "1"}, {"driver": "2", "xpu-smi": None})
