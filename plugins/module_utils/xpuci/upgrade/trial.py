"""Decides which kernel boots on trial. Until it has passed its check, every other boot starts the proven one."""

from collections.abc import Sequence
from dataclasses import replace

from ..provision.apt import Apt
from ..spec import stack_records
from ..spec.stack_records import Journal, Phase, Trial
from . import boot, grub, kernel_marks


def planned(kernels: Sequence[str], under_way: Trial | None) -> Trial | None:
    """The trial for a change that brings `kernels`. None if there is nothing to try, or no way to."""
    if under_way is None:
        return _of(kernels[0]) if kernels else None
    if kernels and kernels[0] not in (under_way.candidate, under_way.proven):
        return replace(under_way, candidate=kernels[0], armed=False)
    return under_way


def has_failed(journal: Journal) -> bool:
    """Whether the kernel was rejected, or has had its one boot and runs no longer."""
    if (trial := journal.trial) is None:
        return False
    has_lapsed = trial.armed and boot.running() != trial.candidate and not boot.is_armed()
    return has_lapsed or journal.phase in (Phase.RESTORING, Phase.VERIFYING)


def prepare(journal: Journal, timeout: int, apt: Apt) -> None:
    if journal.trial and not journal.trial.armed:
        kernel_marks.keep_running(apt)
        boot.prepare(journal.trial, timeout)


def arm_if_due(journal: Journal, timeout: int, apt: Apt) -> None:
    """Call this once all is installed."""
    if journal.trial is None and stack_records.reboot_owed() and not grub.obstacle(boot.running()):
        # A reboot for any reason may start a kernel that has never run here, such as an unattended upgrade's.
        journal.trial = _of(boot.next_kernel())
        stack_records.save_journal(journal)
        prepare(journal, timeout, apt)
    if (trial := journal.trial) is None:
        return
    is_rebooting_on_trial = boot.running() == trial.candidate and stack_records.reboot_owed()
    if not trial.armed or is_rebooting_on_trial:
        boot.arm(trial)
        trial.armed = True
        if not stack_records.reboot_owed():
            stack_records.owe_reboot([f"kernel {trial.candidate} takes effect at a boot"])


def terms(trial: Trial, timeout: int) -> str:
    return (
        f"The next boot starts kernel {trial.candidate} on trial. Unless a playbook judges it within {timeout} s of "
        f"that boot, the host reboots into {trial.proven}."
    )


def wrong_kernel(journal: Journal) -> str | None:
    running = boot.running()
    if journal.trial and running != journal.trial.candidate:
        return (
            f"The host is on kernel {running} after the trial of {journal.trial.candidate}, which did not start, "
            "crashed, froze, or was not judged in time. If it got far enough to write a log, `journalctl --boot -1` "
            "has it."
        )
    if journal.kernels and running not in journal.kernels:
        return f"The host booted {running}, not {journal.kernels[0]}. Make that the boot loader's default."
    return None


def give_up(journal: Journal) -> bool:
    """Make sure that the next boot starts the proven kernel. Return whether the host still runs the other."""
    if (trial := journal.trial) is None:
        return False
    boot.disarm()
    if boot.running() != trial.candidate:
        return False
    stack_records.owe_reboot([f"the host goes back to kernel {trial.proven}"])
    return True


def conclude(journal: Journal, passed: bool) -> None:
    if (trial := journal.trial) is None:
        return
    boot.end(trial, keep=trial.candidate if passed else trial.proven)
    if journal.undo:
        stack_records.save_kernel_left(trial.proven if passed else None)
    else:
        stack_records.save_kernel_left(None if passed else trial.candidate)


def _of(candidate: str | None) -> Trial | None:
    running = boot.running()
    if candidate is None or candidate == running or grub.obstacle(running):
        return None
    return Trial(running, candidate, boot.panic_settings())
