"""The order of a trial's steps, with a model of GRUB. Scenario `machine` has the real one."""

import json

import pytest

from plugins.module_utils.xpuci import packages
from plugins.module_utils.xpuci.cycle import drain
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.packages import Package
from plugins.module_utils.xpuci.spec import kernel_packages, stack_records
from plugins.module_utils.xpuci.spec.request import Request
from plugins.module_utils.xpuci.spec.stack_records import PackageSet, Plan
from plugins.module_utils.xpuci.upgrade import boot, grub, installation, kernel_marks, stack_state, undo
from plugins.plugin_utils.plan import stack

OLD, NEW = "6.8.0-1", "7.0.0-5"
SET = PackageSet("1", {"label": "1"}, {"driver": "1"})
BRINGS_KERNEL = Plan(SET, SET, extras={f"linux-image-{NEW}": ""}, reboot=["a kernel"])
INSTALLED = {
    f"linux-image-{OLD}": Package("1", False, True),
    f"linux-image-{NEW}": Package("1", False, True),
    "linux-generic": Package("1", False, True, "linux-image-generic (= 1), linux-headers-generic"),
    "linux-image-generic": Package("1", False, True, f"linux-image-{NEW}, linux-firmware"),
}


class Loader:
    """Like a stock GRUB, it starts the newest kernel unless it is told otherwise."""

    def __init__(self, host):
        self.host, self.newest, self.pinned, self.once = host, OLD, None, None
        self.has_deadline = False
        self.kept = []

    def prepare(self, trial, _timeout):
        self.pinned, self.has_deadline = trial.proven, True

    def arm(self, trial):
        self.once = trial.candidate

    def disarm(self):
        self.once = None

    def is_armed(self):
        return self.once is not None

    def end(self, _trial, keep):
        self.pinned, self.once, self.has_deadline = None if keep == self.newest else keep, None, False

    def next_kernel(self):
        return self.pinned or self.newest

    def reboot(self):
        self.host.kernel, self.once = self.once or self.next_kernel(), None
        stack_records.REBOOT_OWED.unlink(missing_ok=True)


@pytest.fixture
def loader(host, monkeypatch):
    loader = Loader(host)
    for name in ("prepare", "arm", "disarm", "is_armed", "end", "next_kernel"):
        monkeypatch.setattr(boot, name, getattr(loader, name))
    monkeypatch.setattr(grub, "obstacle", lambda _running: None)
    monkeypatch.setattr(kernel_marks, "keep_running", lambda _apt: loader.kept.append(host.kernel))
    monkeypatch.setattr(packages, "require_installed", lambda: INSTALLED)

    def install(plans, _apt):
        if any(plan.extras for plan in plans):
            loader.newest = NEW
            assert loader.next_kernel() == OLD, "A power cut now would start the unproven kernel."

    monkeypatch.setattr(installation, "install", install)
    return loader


def to_the_end(host, loader, outcome):
    for _ in range(3):
        if outcome.state == "reboot":
            loader.reboot()
            outcome = host.change.advance()
    return outcome


def test_a_kernel_becomes_the_default_only_after_it_has_passed(host, loader):
    assert f"The next boot starts kernel {NEW} on trial" in host.change.begin({"role": BRINGS_KERNEL}).message
    loader.reboot()
    assert host.kernel == NEW
    assert loader.next_kernel() == OLD
    assert host.change.advance().state == "proven"
    assert loader.next_kernel() == NEW
    assert not loader.has_deadline


def test_a_kernel_that_crashes_is_not_tried_twice(host, loader):
    host.change.begin({"role": BRINGS_KERNEL})
    loader.reboot()
    loader.reboot()
    outcome = host.change.begin({"role": Plan(SET, SET)})
    assert outcome.state == "rolled-back"
    assert f"after the trial of {NEW}" in outcome.message
    assert loader.next_kernel() == OLD
    assert drain.current() == []


def test_a_lapsed_trial_has_its_verdict_though_a_card_still_needs_the_kernel(host, loader):
    host.change.begin({"role": Plan(SET, None, extras=BRINGS_KERNEL.extras, reboot=["no driver"])})
    loader.reboot()
    loader.reboot()
    outcome = host.change.begin({"role": Plan(SET, None, reboot=["no driver"])})
    assert outcome.state == "unproven"
    assert f"after the trial of {NEW}" in outcome.message


def test_a_rerun_before_the_reboot_leaves_the_trial_waiting(host, loader):
    host.change.begin({"role": BRINGS_KERNEL})
    assert to_the_end(host, loader, host.change.begin({"role": Plan(SET, SET)})).state == "proven"
    assert host.kernel == NEW


def test_after_a_failed_check_the_deadline_stays_until_the_old_kernel_runs(host, loader):
    host.is_right = lambda: host.kernel == OLD
    host.change.begin({"role": BRINGS_KERNEL})
    loader.reboot()
    assert f"goes back to kernel {OLD}" in host.change.advance().message
    assert loader.has_deadline
    loader.reboot()
    outcome = host.change.begin({"role": Plan(SET, SET)})
    assert outcome.state == "rolled-back"
    assert "A wrong answer." in outcome.message
    assert not loader.has_deadline


def test_a_host_with_no_baseline_also_leaves_a_kernel_that_fails(host, loader):
    host.is_right = lambda: False
    first = Plan(SET, None, extras=BRINGS_KERNEL.extras, reboot=["a kernel"])
    assert to_the_end(host, loader, host.change.begin({"role": first})).state == "unproven"
    assert host.kernel == OLD
    assert loader.next_kernel() == OLD


def test_a_rerun_for_another_role_does_not_end_the_trial(host, loader):
    host.change.begin({"role": BRINGS_KERNEL})
    loader.reboot()
    assert host.change.begin({"other": None}).state == "proven"


def test_a_further_reboot_during_the_trial_starts_the_new_kernel_again(host, loader):
    host.change.begin({"role": BRINGS_KERNEL})
    loader.reboot()
    assert to_the_end(host, loader, host.change.begin({"role": Plan(SET, SET, reboot=["firmware"])})).state == "proven"
    assert host.kernel == NEW


def test_a_power_cut_before_the_trial_was_armed_still_leads_to_one(host, loader, monkeypatch):
    with monkeypatch.context() as cut, pytest.raises(KeyboardInterrupt):
        cut.setattr(boot, "arm", lambda _trial: (_ for _ in ()).throw(KeyboardInterrupt))
        host.change.begin({"role": BRINGS_KERNEL})
    loader.reboot()
    assert host.kernel == OLD
    assert to_the_end(host, loader, host.change.begin({"role": Plan(SET, SET)})).state == "proven"
    assert host.kernel == NEW


def test_a_rollback_that_fails_on_the_new_kernel_is_tried_on_the_old(host, loader, monkeypatch):
    host.is_right = lambda: host.kernel == OLD
    outcome = host.change.begin({"role": BRINGS_KERNEL})

    def install(_plans, _apt):
        if host.kernel == NEW:
            raise XpuciError("dpkg crashed")

    monkeypatch.setattr(installation, "install", install)
    assert to_the_end(host, loader, outcome).state == "rolled-back"


def test_a_reboot_for_firmware_tries_the_kernel_that_an_unattended_upgrade_brought(host, loader):
    loader.newest = NEW
    host.is_right = lambda: host.kernel == OLD
    outcome = to_the_end(host, loader, host.change.begin({"role": Plan(SET, SET, reboot=["firmware"])}))
    assert outcome.state == "rolled-back"
    assert loader.next_kernel() == OLD
    assert loader.kept == [OLD]


def test_a_kernel_that_was_never_installed_leaves_no_trial_behind(host, loader, monkeypatch):
    def install(_plans, _apt):
        raise XpuciError("No space left on device")

    monkeypatch.setattr(installation, "install", install)
    with pytest.raises(XpuciError, match="did not begin"):
        host.change.begin({"role": BRINGS_KERNEL})
    assert not loader.has_deadline
    assert stack_records.reboot_owed() == []


def test_a_reboot_into_the_same_kernel_is_no_trial(host, loader):
    assert host.change.begin({"role": Plan(SET, SET, reboot=["firmware"])}).message == "firmware."
    assert not loader.has_deadline


def test_an_undo_returns_to_the_old_kernel(host, loader):
    to_the_end(host, loader, host.change.begin({"role": BRINGS_KERNEL}))
    assert to_the_end(host, loader, host.change.begin(undo.plans(), undo=True)).state == "proven"
    assert loader.next_kernel() == OLD
    assert stack_records.kernel_left() == NEW


@pytest.mark.parametrize(
    ("request_", "again"),
    [
        (Request("", {f"linux-image-{NEW}": ""}), NEW),
        (Request("", {"linux-generic": ""}), NEW),
        (Request("", reboot_now="the card needs it"), NEW),
        (Request("", {f"linux-image-{OLD}": "", "linux-firmware": ""}), None),
    ],
)
def test_a_rejected_kernel_is_tried_again_only_while_it_is_asked_for(host, request_, again):
    stack_records.save_kernel_left(NEW)
    assert kernel_packages.asked_for_again(request_, stack_state.of_sets(INSTALLED)) == again


def test_a_card_gets_the_kernel_that_has_come_since_the_rejected_one(host):
    stack_records.save_kernel_left(NEW)
    request = Request("", reboot_now="the card needs it")
    installed = INSTALLED | {"linux-image-7.0.0-9": Package("1", False, True)}
    assert kernel_packages.asked_for_again(request, stack_state.of_sets(installed)) == "7.0.0-9"


def test_a_kernel_that_cannot_have_a_trial_is_announced(host, monkeypatch):
    monkeypatch.setattr(packages, "require_installed", lambda: INSTALLED)

    def warnings(kernel):
        return stack.packages_work("intel_gpu", host.as_planned(intel_gpu_kernel_packages=[kernel])).warnings

    [said] = warnings("linux-image-7.1.0-1")
    assert "cannot boot a new kernel on trial: it does not boot through GRUB" in said
    assert warnings("linux-generic") == []


def test_the_newest_of_several_kernels_is_tried():
    names = ["linux-image-6.12.99+deb13-amd64", "linux-image-amd64", "linux-image-6.12.100+deb13-amd64"]
    assert kernel_packages.releases(names) == ["6.12.100+deb13-amd64", "6.12.99+deb13-amd64"]


def test_a_journal_and_sets_from_before_there_were_trials_open_whole(host):
    kept = {"name": "1", "identity": {}, "packages": {}, "files": {}, "links": {}, "pinned": False, "reboot_after": []}
    plan = {"target": kept, "fallback": kept, "extras": {}, "remove": [], "damaged": [], "reboot": ["a kernel"]}
    journal = {"phase": "judging", "plans": {"role": plan}, "baseline": None, "rejection": None, "kernels": [NEW]}
    stack_records.JOURNAL.write_text(json.dumps({"schema": 1, **journal, "undo": False}))
    stack_records.PREVIOUS.write_text(json.dumps({"schema": 1, "sets": {"role": kept}}))
    host.kernel = NEW
    assert undo.plans()["role"].kernel is None
    assert host.change.advance().state == "proven"


def test_an_undo_after_a_reboot_by_hand_returns_to_the_old_kernel(host, loader):
    host.change.begin({"driver": Plan(PackageSet("2", {"label": "2"}, {"driver": "2"}), SET)})
    host.change.begin({"role": BRINGS_KERNEL})
    loader.reboot()
    host.change.begin({"role": Plan(SET, SET)})
    assert {role: plan.kernel for role, plan in undo.plans().items()} == {"role": OLD}


@pytest.mark.parametrize(("boots", "has_failed"), [(1, False), (2, True)])
def test_the_plan_is_told_whether_a_trial_has_lapsed(host, loader, boots, has_failed):
    host.change.begin({"role": BRINGS_KERNEL})
    for _ in range(boots):
        loader.reboot()
    assert stack_state.read(INSTALLED).has_trial_failed is has_failed
