"""Takes back what the trials of kernels have left on a host that xpuci leaves."""

from .. import packages
from ..ownership import Handback
from ..provision.apt import Apt
from ..spec import kernel_packages, stack_records
from . import boot, grub, kernel_marks, trial, trial_files


def give_back(check_mode: bool) -> Handback:
    """Call this while the stack's records are still there."""
    handback, left = Handback(), stack_records.kernel_left()
    if (journal := stack_records.journal()) and journal.trial:
        # Or its deadline would reboot a host that is no longer ours.
        handback.removed.append(f"the unfinished trial of kernel {journal.trial.candidate}")
        left = journal.trial.candidate
        if not check_mode:
            trial.conclude(journal, passed=False)
            journal.trial = None
            stack_records.save_journal(journal)
    if trial_files.GRUB_SCRIPT.exists():
        menu = grub.menu()
        if left in kernel_packages.releases(packages.require_installed()) and menu.release_at(menu.default) == left:
            handback.left.append(
                f"{trial_files.GRUB_SCRIPT}, and apt's mark `manual` on the kernel that it starts: GRUB would "
                f"otherwise start {left}, which was not accepted here and may not boot. Remove that kernel, then "
                "delete the file and run update-grub."
            )
            return handback
        handback.restored.append(f"GRUB's own default, which {trial_files.GRUB_SCRIPT} overrode")
        if not check_mode:
            boot.unpin()
    return handback + kernel_marks.give_back(Apt(), check_mode)
