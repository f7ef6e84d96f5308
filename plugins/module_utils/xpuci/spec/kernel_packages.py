"""What the names of packages say about kernels."""

import re
from collections.abc import Collection, Iterable

from .installed import Installed
from .request import Request, kernel_releases
from .stack_facts import StackFacts
from .work import Change, Kind, Work

# An image, or a package that follows the newest one, such as linux-generic.
_BRINGS_KERNEL = re.compile(r"linux-(?!headers|modules|firmware|tools).+")
# linux-image-generic-hwe-24.04 follows the newest kernel. linux-image-6.8.0-51-generic is one release.
_FOLLOWER = re.compile(r"linux-(image|headers)-(?!unsigned-)[a-z].*")


def brings_kernel(name: str) -> bool:
    return bool(_BRINGS_KERNEL.fullmatch(name))


def releases(package_names: Iterable[str]) -> list[str]:
    """The kernels among these packages, newest first."""
    found = set(kernel_releases(package_names))
    return sorted(found, key=lambda release: [int(number) for number in re.findall(r"[0-9]+", release)], reverse=True)


def asked_for_again(request: Request, stack: StackFacts) -> str | None:
    """The installed kernel to try, if the host went back from one and the request still wants it."""
    release, depends = stack.boot.kernel_left, stack.boot.kernel_depends
    if release not in releases(depends) or release == stack.boot.running or stack.journal:
        return None
    wanted, pending = set(), list(request.packages)
    while pending:
        if (name := pending.pop()) in depends and name not in wanted:
            wanted.add(name)
            pending += depends[name]
    if request.reboot_now:
        # A card needs some newer kernel, and a better one may have come since.
        return (releases(wanted) or releases(depends))[0]
    return release if release in releases(wanted) else None


def holds_to_change(wanted: bool, installed: Installed, own_holds: Collection[str]) -> list[str]:
    """Of the packages through which updates move the kernel. A hold that someone else set is never lifted."""
    followers = set(filter(_FOLLOWER.fullmatch, installed.versions))
    held = followers.intersection(installed.held)
    return sorted(followers - held if wanted else held.intersection(own_holds))


def hold_work(wanted: bool, names: Iterable[str]) -> Work:
    fate = "is put on hold, so that the DKMS driver keeps its kernel" if wanted else "is no longer held"
    # An admin who counts on unattended updates of the kernel no longer gets them.
    return Work(
        [Change(Kind.PACKAGE, f"{name} {fate}", disturbs_others=wanted, waits_for_jobs=False) for name in names]
    )
