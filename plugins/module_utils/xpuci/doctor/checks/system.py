"""The host around the cards."""

from collections.abc import Iterator

from ...findings import Check, Finding
from ...hardware.cpu import AMX_FLAGS
from ..probe.snapshot import Snapshot

READABLE = Check("host.readable", "The files that the doctor needs can be read, and are whole. If not, it cannot tell.")
AMX = Check("host.amx", "The CPU offers AMX, where the host's profile requires it.")
REBOOT = Check("host.reboot", "No installed kernel, driver or firmware waits for a reboot.")
DOCKER = Check("host.docker", "The Docker engine answers.")
DISK = Check("host.disk", "The disks have room: on a host with runners, as much as their job cycle asks for.")
CLOCK = Check("host.clock", "The clock is synchronised. GitHub refuses a runner whose clock is five minutes off.")

_GIB = 1 << 30


def judge(host: Snapshot) -> Iterator[Finding]:
    if host.garbled:
        yield READABLE.skipped("Some files are garbled or cut short.", evidence="\n".join(host.garbled[:20]))
    if unreadable := host.observed.unreadable:
        yield READABLE.skipped("Some files cannot be read. Try it with sudo.", evidence="\n".join(unreadable[:20]))
    yield _amx(host)
    yield _reboot(host.reboot_reasons)
    yield _docker(host.observed.docker)
    yield from host.observed.job_cycle
    if not any(finding.id == DISK.id for finding in host.observed.job_cycle):
        yield from [_disk(path, *space) for path, space in host.observed.disks.items()] or [
            DISK.skipped("No disk is shown.")
        ]
    yield _clock(host.observed.clock_synchronised)


def _amx(host: Snapshot) -> Finding:
    if host.cpu_flags is None:
        return AMX.skipped("The CPU's flags are not shown.")
    if not (missing := sorted(AMX_FLAGS - host.cpu_flags)):
        return AMX.passed("The CPU offers AMX.")
    if host.host and host.host.require_amx:
        remedy = "Use a 4th generation Xeon or later, or pass the AMX flags on to the virtual machine."
        return AMX.failed(f"/proc/cpuinfo lacks {', '.join(missing)}.", remedy=remedy)
    return AMX.skipped("The CPU offers no AMX, and none is required.")


def _reboot(reasons: list[str] | None) -> Finding:
    if reasons:
        return REBOOT.warned(f"A reboot is owed: {'; '.join(reasons)}.", remedy="Run `xpuci drain`, reboot and resume.")
    return REBOOT.skipped("/run is not shown.") if reasons is None else REBOOT.passed("No reboot is owed.")


def _docker(answer: tuple[bool, str] | None) -> Finding:
    if answer is None:
        return DOCKER.skipped("Docker was not asked.")
    if answer[0]:
        return DOCKER.passed(f"Docker {answer[1]} answers.")
    return DOCKER.failed("Docker does not answer.", evidence=answer[1], remedy="See `systemctl status docker`.")


def _disk(path: str, free: int, total: int) -> Finding:
    summary = f"{path} has {free / _GIB:.1f} of {total / _GIB:.0f} GiB free."
    if free >= 10 * _GIB:
        return DISK.passed(summary)
    return (DISK.failed if free < _GIB else DISK.warned)(summary, remedy="Remove old images and caches.")


def _clock(synchronised: bool | None) -> Finding:
    if synchronised is False:
        return CLOCK.warned("No time service keeps the clock.", remedy="Enable systemd-timesyncd or chrony.")
    return CLOCK.passed("The clock is synchronised.") if synchronised else CLOCK.skipped("The clock is not shown.")
