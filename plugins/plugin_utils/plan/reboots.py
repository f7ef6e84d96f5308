"""What a plan says of a reboot, and of the trial of the kernel that it starts."""

from collections.abc import Sequence

from ...module_utils.xpuci.spec.work import Change, Kind, Work
from .host import Host


def work(host: Host, reasons: Sequence[str], brings_kernel: bool) -> Work:
    """A reboot that is owed already falls due with any change."""
    boot = host.facts.stack.boot
    if not (reasons := list(dict.fromkeys([*boot.reboot_owed, *reasons]))):
        return Work()
    if host.settings.run.allow_reboot:
        how = "xpuci reboots the host"
    else:
        how = "the run stops there and the host takes no jobs until you reboot it (xpuci_allow_reboot is off)"
    reboot = Work([Change(Kind.REBOOT, f"{'; '.join(reasons)}: {how}", disturbs_others=True)])
    # A reboot for any reason may start a kernel that has never run here, such as an unattended upgrade's.
    return reboot + _trial(host) if brings_kernel or boot.next_kernel not in (None, boot.running) else reboot


def _trial(host: Host) -> Work:
    boot = host.facts.stack.boot
    if boot.trial_obstacle:
        warning = (
            f"{host.settings.host_name} cannot boot a new kernel on trial: {boot.trial_obstacle}. If the new kernel is "
            f"bad, going back to {boot.running} is up to you, and may need the console."
        )
        return Work(warnings=[warning])
    text = f"GRUB's settings: the other kernel boots on trial, and the host returns to {boot.running} unless it passes"
    return Work([Change(Kind.FILE, text)])
