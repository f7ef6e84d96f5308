"""The way back from the last upgrade."""

from .. import packages
from ..spec import kernel_packages, stack_records
from ..spec.stack_records import Plan
from . import boot


def plans() -> dict[str, Plan]:
    """By role. There are none if it has been undone already."""
    current = stack_records.in_place()
    made = {role: Plan(current[role], old) for role, old in stack_records.previous().items() if role in current}
    reversed_plans = {role: back for role, plan in made.items() if (back := plan.reverse())}
    if reversed_plans and (kernel := _kernel_to_return_to()):
        # One journal covers all roles, so any plan can carry the kernel.
        carrier = next(iter(reversed_plans.values()))
        carrier.kernel, carrier.reboot = kernel, [f"the host goes back to kernel {kernel}"]
    return reversed_plans


def _kernel_to_return_to() -> str | None:
    """The kernel from before the last upgrade, if the host still has it and runs another."""
    release = stack_records.previous_kernel()
    if release is None or release == boot.running():
        return None
    return release if release in kernel_packages.releases(packages.require_installed()) else None
