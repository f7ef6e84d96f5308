"""Decides which kernel boots on trial. Until it has passed its check, every other boot starts the proven one."""

import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from .. import packages
from ..packages import Package
from ..provision.apt import Apt
from . import boot, grub, kernel_marks, records
from .choice import names_in
from .records import Journal, Phase, Trial
from .request import Request, kernel_releases

# An image, or a package that follows the newest one, such as linux-generic.
_BRINGS_KERNEL = re.compile(r"linux-(?!headers|modules|firmware|tools).+")


def releases(package_names: Iterable[str]) -> list[str]:
    """The kernels among these packages, newest first."""
    found = set(kernel_releases(package_names))
    return sorted(found, key=lambda release: [int(number) for number in re.findall(r"[0-9]+", release)], reverse=True)


def asked_for_again(request: Request, installed: Mapping[str, Package]) -> str | None:
    """The installed kernel to try, if the host went back from one and the request still wants it."""
    release = records.kernel_left()
    if release not in releases(installed) or release == boot.running() or records.journal():
        return None
    wanted, pending = set(), list(request.packages)
    while pending:
        if (name := pending.pop()) in installed and name not in wanted and _BRINGS_KERNEL.fullmatch(name):
            wanted.add(name)
            pending += names_in(installed[name].depends)
    if request.reboot_now:
        # A card needs some newer kernel, and a better one may have come since.
        return (releases(wanted) or releases(installed))[0]
    return release if release in releases(wanted) else None


def to_return_to() -> str | None:
    """The kernel from before the last upgrade, if the host still has it and runs another."""
    release = records.previous_kernel()
    return release if release != boot.running() and release in releases(packages.require_installed()) else None


def warning(request: Request, installed: Mapping[str, Package]) -> str | None:
    """Say so if the request may bring a kernel that cannot have a trial. It needs no apt, so `--check` says it too."""
    arriving = [name for name in request.packages if name not in installed or name in request.newest]
    if not (request.reboot_now or any(map(_BRINGS_KERNEL.fullmatch, arriving))):
        return None
    return (obstacle := grub.obstacle(boot.running())) and (
        f"{platform.node()} cannot boot a new kernel on trial: {obstacle}. If the new kernel is bad, going back to "
        f"{boot.running()} is up to you, and may need the console."
    )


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
    if journal.trial is None and records.reboot_owed() and not grub.obstacle(boot.running()):
        # A reboot for any reason may start a kernel that has never run here, such as an unattended upgrade's.
        journal.trial = _of(boot.next_kernel())
        records.save_journal(journal)
        prepare(journal, timeout, apt)
    if (trial := journal.trial) is None:
        return
    is_rebooting_on_trial = boot.running() == trial.candidate and records.reboot_owed()
    if not trial.armed or is_rebooting_on_trial:
        boot.arm(trial)
        trial.armed = True
        if not records.reboot_owed():
            records.owe_reboot([f"kernel {trial.candidate} takes effect at a boot"])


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
    records.owe_reboot([f"the host goes back to kernel {trial.proven}"])
    return True


def conclude(journal: Journal, passed: bool) -> None:
    if (trial := journal.trial) is None:
        return
    boot.end(trial, keep=trial.candidate if passed else trial.proven)
    if journal.undo:
        records.save_kernel_left(trial.proven if passed else None)
    else:
        records.save_kernel_left(None if passed else trial.candidate)


def _of(candidate: str | None) -> Trial | None:
    running = boot.running()
    if candidate is None or candidate == running or grub.obstacle(running):
        return None
    return Trial(running, candidate, boot.panic_settings())
