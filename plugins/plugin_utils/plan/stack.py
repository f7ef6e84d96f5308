"""The kernel side, the driver set and the compiler: three roles' packages, which are installed as one."""

from collections.abc import Mapping, Sequence

from ...module_utils.xpuci.errors import CannotTellError
from ...module_utils.xpuci.spec import kernel_packages, own_sources, package_lines
from ...module_utils.xpuci.spec.apt_source import Source, rivals
from ...module_utils.xpuci.spec.facts import CARD_USERS
from ...module_utils.xpuci.spec.orders import ChangeStack, HoldKernel, PreparePackages
from ...module_utils.xpuci.spec.request import takes_a_boot
from ...module_utils.xpuci.spec.set_comparison import SetComparison
from ...module_utils.xpuci.spec.stack_facts import StackFacts
from ...module_utils.xpuci.spec.stack_records import Phase
from ...module_utils.xpuci.spec.work import Change, Kind, Work
from ..inventory.settings import Settings
from . import cut_short, intel_gpu, level_zero, oneapi, reboots, sources
from .host import Host
from .package_changes import Forecast

ROLES = {"intel_gpu": intel_gpu.wanted, "level_zero": level_zero.wanted, "oneapi": oneapi.wanted}
_SUBJECTS = {"intel_gpu": "the kernel side", "level_zero": "the driver set", "oneapi": "the compiler"}
_STEPS = {"intel_gpu": "kernel_packages", "level_zero": "level_zero_packages", "oneapi": "oneapi_packages"}


def packages(role: str, host: Host) -> PreparePackages:
    request, wanted = ROLES[role](host)
    settings = host.settings
    return PreparePackages(role, request, wanted, settings.level_zero.replace_existing, settings.run.allow_no_rollback)


def kernel_holds(host: Host) -> HoldKernel:
    return HoldKernel(host.needs_dkms)


def change(settings: Settings) -> ChangeStack:
    return ChangeStack(settings.run.slowdown_limit, settings.smoke.images, settings.run.trial_timeout)


def planned(steps: Mapping[str, Work]) -> list[Change]:
    """Of a plan's changes, those that make an upgrade or finish an earlier one."""
    of_roles = [change for name in _STEPS.values() for change in steps.get(name, Work()).changes]
    return [change for change in of_roles if change.waits_for_jobs] + steps.get("install_stack", Work()).changes


def packages_work(role: str, host: Host) -> Work:
    order, facts, stack = packages(role, host), host.facts, _stack(host)
    comparison = SetComparison(role, order.request, facts.installed, stack, facts.foreign, order.replace_existing)
    work = sources.work(facts, order.sources, order.request.vendors)
    if reason := comparison.reason():
        work.changes.append(Change(Kind.PACKAGE, f"{_SUBJECTS[role]}: {reason}"))
        work += _set_work(host, comparison, order.sources)
    if order.replace_existing:
        work.changes += package_lines.switched_off(rivals(facts.foreign.sources, order.sources, order.request.vendors))
    if stack.journal and stack.journal.phase in (Phase.INSTALLING, Phase.RESTORING):
        # The host mends what dpkg left half done. Until then, apt can serve no other role either.
        work.needs_visit = True
    return work


def kernel_holds_work(host: Host) -> Work:
    names = kernel_packages.holds_to_change(host.needs_dkms, host.facts.installed, _stack(host).own_holds)
    return kernel_packages.hold_work(host.needs_dkms, names)


def unfinished_work(host: Host) -> Work:
    """What earlier runs have left to `install_stack`. It is also due whenever a role has prepared packages."""
    stack = _stack(host)
    if stack.journal:
        return cut_short.work(host, stack.journal, [role for role, step in _STEPS.items() if step in host.earlier])
    work = _proof(host, stack)
    if stack.is_drained_for_upgrade:
        work.changes.append(
            Change(Kind.RUNNER, "the drain of an upgrade that was cut short is lifted", waits_for_jobs=False)
        )
    work.needs_visit |= bool(stack.boot.reboot_owed)
    return work


def rollback_work(host: Host) -> Work:
    stack, facts, work = _stack(host), host.facts, Work()
    if stack.undo_problem:
        raise CannotTellError(stack.undo_problem)
    for role, plan in stack.undo.items():
        back, after = plan.target, {**plan.target.packages, **dict.fromkeys(plan.remove)}
        work.changes.append(
            Change(Kind.PACKAGE, f"{_SUBJECTS.get(role, role)}: {stack.sets[role].name} -> {back.name}")
        )
        work.changes += package_lines.moves(after, facts.installed, facts.foreign.packages)
        work.changes += package_lines.links(back.links, stack.links)
        moving = [name for name, version in after.items() if version != facts.installed.versions.get(name)]
        reasons = plan.reboot or takes_a_boot(back.reboot_after, moving)
        work += reboots.work(host, reasons, brings_kernel=plan.kernel is not None)
    return work + unfinished_work(host)


def _stack(host: Host) -> StackFacts:
    if problem := host.facts.stack.problem:
        raise CannotTellError(problem)
    return host.facts.stack


def _set_work(host: Host, comparison: SetComparison, wanted: Sequence[Source]) -> Work:
    request, forecast = comparison.request, Forecast(comparison, wanted)
    work = Work(forecast.changes())
    if comparison.role == "level_zero" and (forecast.arriving or forecast.removed):
        for line in (line for line in host.facts.in_use if line.startswith(CARD_USERS)):
            text = f"the driver set changes while others use it. {line}"
            work.changes.append(Change(Kind.PACKAGE, text, disturbs_others=True))
    if request.backports and not _has_backports(host):
        work.changes.append(
            Change(Kind.FILE, f"{own_sources.source_file('backports')} is created", waits_for_jobs=False)
        )
    kernels = list(filter(kernel_packages.brings_kernel, forecast.arriving))
    if comparison.reboot_now:
        reasons = [comparison.reboot_now]
    else:
        reasons = takes_a_boot([*kernels, *request.reboot_after], forecast.arriving, forecast.removed)
    return work + reboots.work(host, reasons, brings_kernel=bool(kernels or comparison.reboot_now))


def _has_backports(host: Host) -> bool:
    suite, facts = f"{host.facts.system.codename}-backports", host.facts
    return "backports" in facts.own_sources or any(suite in entry.suites for entry in facts.foreign.sources)


def _proof(host: Host, stack: StackFacts) -> Work:
    if stack.is_quarantined:
        text = "the quarantined host is checked again, and takes jobs if it passes"
    elif stack.unproven:
        text = f"what {', '.join(stack.unproven)} installed without a check is checked"
    else:
        return Work()
    if stack.has_check:
        return Work([Change(Kind.PACKAGE, text)]) + reboots.work(host, [], brings_kernel=False)
    # An earlier step of this very run may install the check.
    return Work(warnings=[f"Once the role smoke has installed the check, {text}."], needs_visit=True)
