"""Questions that several checks put to the kernel log and to the runtime's version."""

from .. import known_faults
from ..probe.bus import Gpu
from ..probe.log import Kind
from ..probe.snapshot import Snapshot

_RECENT_SECONDS = 24 * 3600


def quote(host: Snapshot, address: str, *kinds: Kind) -> str:
    return host.log.quote(address, *kinds) if host.log else ""


def recent(host: Snapshot, address: str, *kinds: Kind) -> list[str]:
    """A line whose age is not known counts as recent."""
    lines = host.log.lines(address, *kinds) if host.log else []
    now = host.uptime or 0
    return [line.text for line in lines if line.stamp is None or now - line.stamp < _RECENT_SECONDS]


def recent_faults(host: Snapshot, gpu: Gpu) -> list[str]:
    return recent(host, gpu.address, Kind.RESET, Kind.PAGE_FAULT)


def runtime_build(host: Snapshot) -> int | None:
    """The third number of both 26.35.39758.10 and 1.3.27191.42."""
    version = host.stack.version("driver") or host.stack.version("opencl")
    return version[2] if len(version) > 2 else None


def runtime_release(host: Snapshot) -> tuple[int, ...] | None:
    """The runtime's (year, week). Where only the build is known, the newest release that is no later than it."""
    version, build = host.stack.version("driver") or host.stack.version("opencl"), runtime_build(host)
    if build is None:
        return None
    if version[0] > 1:
        return version[:2]
    return max((release for first, release in known_faults.RUNTIME_BUILDS.items() if first <= build), default=(0, 0))
