"""What the plan says of reboots, kernels, sources and changes that earlier runs have left."""

from dataclasses import replace

import pytest

from lab import planning
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.spec import own_sources, package_lines
from plugins.module_utils.xpuci.spec.facts import CARD_USERS, KernelFacts, System
from plugins.module_utils.xpuci.spec.foreign import Survey
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.module_utils.xpuci.spec.stack_facts import BootFacts, StackFacts
from plugins.module_utils.xpuci.spec.stack_records import Journal, PackageSet, Phase, Plan, Trial
from plugins.module_utils.xpuci.spec.work import Kind, Work
from plugins.plugin_utils.plan import stack

OLD, NEW = "6.8.0-51-generic", "6.17.0-8-generic"
SET = PackageSet("release 1", {})
FIRMWARE = Installed({"linux-firmware": "1"})
FIRMWARE_SETS = [PackageSet(it, {}, {"linux-firmware": it}, reboot_after=["linux-firmware"]) for it in "21"]
FIRMWARE_JOURNAL = Journal(Phase.INSTALLING, {"intel_gpu": Plan(*FIRMWARE_SETS)})
GUC = {"name": "xe/bmg_guc_70.bin", "url": "https://mirror.example/guc", "sha256": "ab" * 32}


def texts(work, kind=None):
    return [change.text for change in work.changes if kind in (None, change.kind)]


def kernel_side(variables=None, boot=None, **facts):
    host = planning.host(variables, stack=StackFacts(boot=boot or BootFacts(OLD)), **{"installed": FIRMWARE} | facts)
    return stack.packages_work("intel_gpu", host)


def for_an_unbound_card(variables=None, **facts):
    cards = [replace(planning.B580, driver=None)]
    return kernel_side(variables, cards=cards, kernels=KernelFacts(OLD, [OLD]), **facts)


def unfinished(**facts):
    return stack.unfinished_work(planning.host(stack=StackFacts(**facts)))


@pytest.mark.parametrize(("allowed", "how"), [(True, "xpuci reboots the host"), (False, "the run stops there")])
def test_a_reboot_has_its_reason_and_says_who_makes_it(allowed, how):
    [reboot] = [it for it in for_an_unbound_card({"xpuci_allow_reboot": allowed}).changes if it.kind is Kind.REBOOT]
    assert f"has no driver for the Arc B580 (8086:e20b): {how}" in reboot.text
    assert reboot.disturbs_others


def test_a_card_that_runs_needs_no_reboot():
    assert texts(kernel_side()) == ["the kernel side: install in-tree"]


def test_a_named_kernel_is_planned_with_its_reboot_and_its_trial():
    work = kernel_side({"intel_gpu_kernel_packages": ["linux-generic"]})
    assert "linux-generic: the newest from the host's apt sources" in texts(work, Kind.PACKAGE)
    assert texts(work, Kind.REBOOT)[0].startswith("linux-generic takes effect at a boot")
    assert f"the host returns to {OLD} unless it passes" in texts(work, Kind.FILE)[0]


@pytest.mark.parametrize(("next_kernel", "trials"), [(OLD, 0), ("6.17.0-8-generic", 1)])
def test_a_reboot_for_firmware_is_a_trial_only_if_it_starts_another_kernel(next_kernel, trials):
    work = kernel_side({"intel_gpu_firmware_files": [GUC]}, BootFacts(OLD, next_kernel=next_kernel))
    assert texts(work, Kind.REBOOT)[0].startswith("xpuci-gpu-firmware takes effect at a boot")
    assert len(texts(work, Kind.FILE)) == trials


def test_debians_backports_are_planned_as_a_source():
    late_card = replace(planning.B580, device_id=0xE223, driver=None)
    debian = System("debian", "13", "trixie")
    work = kernel_side(system=debian, cards=[late_card], kernels=KernelFacts("6.12.1-amd64", ["6.12.1-amd64"]))
    assert f"{own_sources.source_file('backports')} is created" in texts(work)


def test_a_new_source_is_planned_with_its_diff_and_the_tools_that_it_needs():
    work = stack.packages_work("oneapi", planning.host(installed=Installed({"ca-certificates": "1"})))
    [source] = [change for change in work.changes if change.diff]
    assert "URIs: https://apt.repos.intel.com/oneapi" in source.diff.after
    assert [name for name in own_sources.TOOLS if f"{name} is installed" in texts(work)] == ["gpg"]


def test_a_sources_login_is_in_no_diff():
    [source] = stack.packages("oneapi", planning.host()).sources
    [change] = own_sources.compare(
        [replace(source, url="https://kim:s3cret@mirror.example/u")], [], {}, []
    ).work.changes
    assert "URIs: https://mirror.example/u\n" in change.diff.after


def test_a_preinstalled_runtime_that_is_too_old_is_refused_by_the_plan():
    host = planning.host({"level_zero_route": "preinstalled"}, installed=Installed({"libze-intel-gpu1": "23.1"}))
    with pytest.raises(XpuciError, match="does not know the Arc B580"):
        stack.packages_work("level_zero", host)


def test_a_compilers_many_parts_are_one_line():
    parts = {f"intel-oneapi-part-{number}": "2" for number in range(30)}
    assert len(package_lines.moves(parts | {"intel-oneapi-compiler-dpcpp-cpp-2025.3": "2"}, Installed())) == 2


@pytest.mark.parametrize(("phase", "is_due"), [(Phase.INSTALLING, True), (Phase.JUDGING, False)])
def test_any_role_has_the_host_mend_an_install_that_was_cut_short(phase, is_due):
    host = planning.host(cards=[], stack=StackFacts(journal=Journal(phase, {"oneapi": Plan(SET)})))
    assert stack.packages_work("level_zero", host).is_due is is_due


def test_a_host_with_nothing_left_over_is_not_called():
    assert not unfinished(has_check=True).is_due


@pytest.mark.parametrize(("phase", "start"), [(Phase.JUDGING, "the change to"), (Phase.RESTORING, "the rollback from")])
def test_a_change_that_was_cut_short_is_planned_with_the_reboot_that_it_owes(phase, start):
    journal, boot = Journal(phase, {"level_zero": Plan(SET)}), BootFacts(reboot_owed=["firmware"])
    work = unfinished(journal=journal, has_trial_failed=phase is Phase.RESTORING, boot=boot)
    assert texts(work, Kind.PACKAGE)[0].startswith(f"{start} level_zero release 1")
    assert texts(work, Kind.REBOOT)[0].startswith("firmware: ")


def test_an_unproven_set_is_planned_as_an_upgrade_once_the_host_has_a_check():
    work = unfinished(unproven=["oneapi"], has_check=True)
    assert [it.text for it in stack.planned({"install_stack": work})] == [
        "what oneapi installed without a check is checked"
    ]


def test_an_unproven_set_is_looked_at_although_the_check_is_yet_to_be_installed():
    work = unfinished(unproven=["oneapi"])
    assert work.is_due
    assert work.changes == []


def test_a_rollback_with_no_trial_is_planned_as_the_new_attempt_that_it_gets():
    work = unfinished(journal=Journal(Phase.RESTORING, {"level_zero": Plan(SET)}))
    assert texts(work)[0].startswith("the change to level_zero release 1")


def test_a_kernel_that_was_installed_but_not_yet_tried_is_planned_with_its_reboot():
    work = unfinished(journal=Journal(Phase.INSTALLING, {}, trial=Trial(OLD, NEW)), boot=BootFacts(OLD))
    assert texts(work, Kind.REBOOT)[0].startswith(f"kernel {NEW} takes effect at a boot")


def test_a_kernel_that_only_awaits_its_verdict_needs_no_reboot():
    work = unfinished(journal=Journal(Phase.JUDGING, {}, trial=Trial(OLD, NEW, armed=True)), boot=BootFacts(NEW))
    assert texts(work, Kind.REBOOT) == []


@pytest.mark.parametrize(("running", "reboots"), [(NEW, 1), (OLD, 0)])
def test_a_rejected_kernel_that_still_runs_is_planned_with_the_reboot_that_leaves_it(running, reboots):
    journal = Journal(Phase.RESTORING, {}, trial=Trial(OLD, NEW, armed=True))
    work = unfinished(journal=journal, has_trial_failed=True, boot=BootFacts(running))
    assert len(texts(work, Kind.REBOOT)) == reboots


@pytest.mark.parametrize(
    ("version", "has_trial_failed", "reboots"), [("1", False, 1), ("2", False, 0), ("2", True, 1), ("1", True, 0)]
)
def test_firmware_that_an_earlier_run_has_yet_to_move_is_planned_with_its_reboot(version, has_trial_failed, reboots):
    facts = StackFacts(journal=FIRMWARE_JOURNAL, has_trial_failed=has_trial_failed)
    work = stack.unfinished_work(planning.host(stack=facts, installed=Installed({"linux-firmware": version})))
    assert len(texts(work, Kind.REBOOT)) == reboots


def test_what_this_run_plans_anew_for_a_role_replaces_what_an_earlier_one_left():
    host = planning.host(stack=StackFacts(journal=FIRMWARE_JOURNAL), installed=FIRMWARE)
    work = stack.unfinished_work(replace(host, earlier={"kernel_packages": Work()}))
    assert texts(work, Kind.REBOOT) == []


def test_a_drain_that_a_killed_upgrade_left_is_planned_as_an_upgrade():
    work = unfinished(is_drained_for_upgrade=True)
    assert [it.kind for it in stack.planned({"install_stack": work})] == [Kind.RUNNER]


@pytest.mark.parametrize(
    ("line", "is_noticed"), [(f"{CARD_USERS}: train (pid 7, eve).", True), ("Docker images: a.", False)]
)
def test_a_change_of_the_driver_under_other_peoples_programs_stands_first_and_names_them(line, is_noticed):
    changes = stack.packages_work("level_zero", planning.host(in_use=[line])).changes
    assert [line in change.text for change in changes if change.disturbs_others] == ([True] if is_noticed else [])


@pytest.mark.parametrize("are_held", [False, True])
def test_holds_on_someone_elses_compiler_and_its_parts_disturb_others_until_they_are_placed(are_held):
    theirs = {"intel-oneapi-compiler-dpcpp-cpp-2025.3": "2025.3.2-1", "intel-oneapi-tbb-2022.3": "2022.3.1-1"}
    installed = Installed(theirs | {"g++": "1"}, held=list(theirs) if are_held else [])
    host = planning.host({"oneapi_version": "2025.3"}, installed=installed, foreign=Survey(theirs))
    noticed = " ".join(it.text for it in stack.packages_work("oneapi", host).changes if it.disturbs_others)
    assert [name for name in theirs if name in noticed] == ([] if are_held else list(theirs))
