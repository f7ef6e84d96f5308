"""Holds the packages through which updates would move the kernel under Intel's DKMS driver.

They are no part of a package set: they are held wherever they stand, and a rollback must never remove one.
"""

from .. import packages
from ..spec import kernel_packages
from ..spec.installed import Installed
from . import holds
from .apt import Apt


def ensure(wanted: bool, apt: Apt) -> list[str]:
    """Return the packages whose hold changes."""
    changing = kernel_packages.holds_to_change(wanted, Installed.of(packages.require_installed()), holds.own())
    if changing:
        apt.mark("hold" if wanted else "unhold", changing)
    return changing
