"""Changes that get no verdict: the install never begins, the plan is stale, or no check can be made."""

import json

import pytest

from plugins.module_utils.xpuci import apt_locks, packages
from plugins.module_utils.xpuci.cycle import drain, quarantine
from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError
from plugins.module_utils.xpuci.findings import Finding, Report, Status
from plugins.module_utils.xpuci.packages import Package
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.spec.stack_records import PackageSet, Plan
from plugins.module_utils.xpuci.upgrade import footprint, give_back, installation, undo
from plugins.module_utils.xpuci.upgrade.transaction import Transaction

OLD, NEW, NEWER = (PackageSet(name, {"label": name}, {"driver": name}) for name in "123")
UPGRADE = {"role": Plan(NEW, OLD)}


def installs_fail(monkeypatch, error, first=lambda: None):
    def install(_plans, _apt):
        first()
        raise error

    monkeypatch.setattr(installation, "install", install)


def check_cannot_run(monkeypatch, when, cause="smoke.run"):
    check = Transaction._check
    trouble = Report([Finding(cause, Status.SKIP, "/tmp is full.", remedy="Make room.")], inconclusive=True)
    monkeypatch.setattr(Transaction, "_check", lambda self, level: trouble if when() else check(self, level))


@pytest.fixture
def unproven(host, monkeypatch):
    """Driver 2 was installed on a new host that had no check. It has one now."""
    stack_records.KNOWN_GOOD.unlink()
    with monkeypatch.context() as new_host:
        new_host.setattr(Transaction, "_can_judge", False)
        host.outcome = host.change.begin({"role": Plan(NEW)})
    return host


@pytest.mark.parametrize("fallback", [OLD, None])
@pytest.mark.parametrize("error", [XpuciError("the lock is held"), OSError(28, "No space left on device")])
def test_an_install_that_never_began_returns_the_host_to_service(host, monkeypatch, error, fallback):
    installs_fail(monkeypatch, error)
    with pytest.raises(XpuciError, match="did not begin") as raised:
        host.change.begin({"role": Plan(NEW, fallback)})
    assert str(error) in str(raised.value)
    assert drain.obstacles() == []
    assert host.unfinished() == []
    assert stack_records.known_good() == {"role": OLD}


def test_an_install_that_never_began_owes_only_the_reboot_that_was_owed_before(host, monkeypatch):
    stack_records.owe_reboot(["earlier"])
    installs_fail(monkeypatch, XpuciError("the lock is held"))
    with pytest.raises(XpuciError):
        host.change.begin({"role": Plan(NEW, OLD, reboot=["firmware"])})
    assert stack_records.reboot_owed() == ["earlier"]


def test_an_install_that_stopped_half_way_and_cannot_be_undone_holds_the_host(host, monkeypatch):
    half = {"driver": Package("1", held=False, complete=False)}
    installs_fail(
        monkeypatch, XpuciError("dpkg"), lambda: monkeypatch.setattr(packages, "require_installed", half.copy)
    )
    assert host.change.begin(UPGRADE).state == "held"


def test_an_install_that_a_killed_run_began_is_not_taken_for_none(host, monkeypatch):
    installs_fail(monkeypatch, KeyboardInterrupt(), lambda: setattr(host, "driver", "2"))
    with pytest.raises(KeyboardInterrupt):
        host.change.begin(UPGRADE)
    installs_fail(monkeypatch, XpuciError("the lock is held"))
    assert host.change.begin(UPGRADE).state == "held"


def test_a_disk_that_is_too_full_for_the_journal_leaves_no_drain(host, monkeypatch):
    def save(_journal):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(stack_records, "save_journal", save)
    with pytest.raises(OSError, match="No space"):
        host.change.begin(UPGRADE)
    assert drain.current() == []


@pytest.fixture
def planned(host, monkeypatch):
    monkeypatch.setattr(apt_locks, "DPKG", ())
    host.change.apt = Apt()
    return {"role": footprint.noted(Plan(NEW, OLD))}


def test_a_plan_is_refused_if_someone_has_moved_its_packages_since(host, planned):
    host.driver = "3"
    with pytest.raises(XpuciError, match="driver was 1 when 2 was planned, and is 3 now"):
        host.change.begin(planned)
    assert host.driver == "3"
    assert drain.current() == []


def test_a_plan_holds_if_its_packages_have_only_moved_its_own_way(host, planned):
    host.driver = "2"
    assert host.change.begin(planned).state == "proven"


def test_a_set_that_no_check_has_seen_is_not_known_good(unproven):
    assert unproven.outcome.state == "unchecked"
    assert stack_records.known_good() == {}
    assert stack_records.in_place() == {"role": NEW}
    assert drain.current() == []


def test_a_rerun_that_cannot_check_either_changes_nothing(unproven, monkeypatch):
    monkeypatch.setattr(Transaction, "_can_judge", False)
    assert unproven.change.begin({"role": None}).state == "unchanged"


def test_the_first_run_that_can_check_proves_the_set(unproven):
    assert unproven.change.begin({"role": None}).state == "proven"
    assert stack_records.known_good() == {"role": NEW}
    assert unproven.change.begin({"role": None}).state == "unchanged"


def test_a_set_that_fails_its_first_check_stays_unproven(unproven):
    unproven.is_right = lambda: False
    assert unproven.change.begin({"role": None}).state == "unproven"
    assert stack_records.known_good() == {}


def test_nothing_is_rolled_back_to_an_unproven_set(unproven):
    unproven.is_right = lambda: False
    assert unproven.change.begin({"role": Plan(NEWER, NEW)}).state == "unproven"
    assert unproven.driver == "3"


def test_an_unproven_set_is_not_kept_for_an_undo(unproven):
    unproven.is_right = lambda: unproven.driver == "3"
    assert unproven.change.begin({"role": Plan(NEWER, NEW)}).state == "proven"
    assert undo.plans() == {}


def test_a_baseline_that_passes_proves_the_set_and_makes_it_the_way_back(unproven):
    unproven.is_right = lambda: unproven.driver == "2"
    assert unproven.change.begin({"role": Plan(NEWER, NEW)}).state == "rolled-back"
    assert stack_records.known_good() == {"role": NEW}


def test_a_set_that_was_taken_off_the_host_is_not_proven_later(unproven):
    stack_records.forget(["role"])
    assert unproven.change.begin({}).state == "unchanged"


@pytest.mark.parametrize("prepared", [None, Plan(NEWER, NEW)])
def test_a_set_that_fails_its_first_check_gives_back_what_it_replaced(unproven, monkeypatch, prepared):
    def undo(plans, _apt):
        return [f"Undid {plan.target.name}." for plan in plans if plan.fallback is None]

    monkeypatch.setattr(give_back, "undo_first_install", undo)
    unproven.is_right = lambda: False
    assert "Undid 2." in unproven.change.begin({"role": prepared}).message


def test_a_change_without_a_check_releases_no_hold(host, monkeypatch):
    quarantine.hold_host("A rollback failed.", None)
    monkeypatch.setattr(Transaction, "_can_judge", False)
    host.change.begin(UPGRADE)
    assert quarantine.host_hold() == "A rollback failed."


def test_nothing_is_installed_while_the_check_cannot_run(host, monkeypatch):
    check_cannot_run(monkeypatch, lambda: True)
    with pytest.raises(XpuciError, match=r"cannot be checked now\.\n/tmp is full\.\nMake room"):
        host.change.begin(UPGRADE)
    assert host.driver == "1"
    assert drain.current() == []


def test_a_check_that_does_not_compile_is_no_bar_to_the_upgrade_that_mends_it(host, monkeypatch):
    check_cannot_run(monkeypatch, lambda: host.driver == "1", "smoke.build")
    assert host.change.begin(UPGRADE).state == "proven"


def test_a_set_that_could_not_be_checked_is_neither_kept_nor_blamed(host, monkeypatch):
    check_cannot_run(monkeypatch, lambda: host.driver == "2")
    message = host.change.begin(UPGRADE).message
    assert "could not be checked" in message
    assert "rejected" not in message
    assert host.driver == "1"
    assert stack_records.known_good() == {"role": OLD}


def test_a_check_that_cannot_run_after_the_rollback_holds_no_host(host, monkeypatch):
    check_cannot_run(monkeypatch, stack_records.JOURNAL.exists)
    assert host.change.begin(UPGRADE).state == "rolled-back"
    assert drain.obstacles() == []


@pytest.mark.parametrize(
    ("file", "read", "fields"),
    [
        ("KNOWN_GOOD", stack_records.known_good, {"sets": []}),
        ("PREVIOUS", stack_records.previous, {"sets": {"role": {"name": 1}}}),
        ("JOURNAL", stack_records.journal, {"phase": "resting", "plans": {}}),
        ("KERNEL_LEFT", stack_records.kernel_left, {"release": 7}),
        ("REBOOT_OWED", stack_records.reboot_owed, {"reasons": "one"}),
    ],
)
def test_a_record_of_the_wrong_shape_is_named(host, file, read, fields):
    getattr(stack_records, file).write_text(json.dumps({"schema": 1, **fields}))
    with pytest.raises(CannotTellError, match=f"{file} is damaged"):
        read()
