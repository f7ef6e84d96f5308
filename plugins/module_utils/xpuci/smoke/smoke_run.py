"""One smoke run: the checks of a level in order and, if they do not pass, the doctor's word on why."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ..doctor.versions import stack_versions
from ..errors import CannotTellError
from ..findings import Check, Finding, Report, Status
from ..hardware import cpu as cpu_layout
from ..hardware import pci
from ..spec import checks
from ..spec.levels import Level
from . import cpu, gpu, image, numbering, toolchain
from .target import MASK, Target
from .trouble import TroubleError

# A kernel from the driver's cache would hide a broken graphics compiler.
_NO_KERNEL_CACHES = {"NEO_CACHE_PERSISTENT": "0", "SYCL_CACHE_PERSISTENT": "0"}
# The first finding is read as the cause, and none of these can make a kernel fail.
_NO_CAUSES = ("host.docker", "host.disk", "host.clock")


def run(
    target: Target,
    level: Level,
    images: Sequence[str] = (),
    progress: Callable[[str], None] = lambda _: None,
    versions: dict[str, str] | None = None,
) -> Report:
    facts: dict[str, object] = {
        "level": level.value,
        "cards": list(target.cards),
        "affinity_mask": None,
        "waived": list(target.host.waived) if target.host else [],
        "versions": versions or stack_versions(),
    }
    report = Report(facts=facts)
    session = _Session(target, level, images, progress, report)
    try:
        # One at a time, so that what was found before a failed build is kept.
        for finding in session.on_cards() if target.expected else session.on_cpu():
            report.findings.append(finding)
    except TroubleError as error:
        report.findings.append(error.finding)
    except (CannotTellError, OSError, MemoryError) as error:
        summary = f"The check could not run: {str(error) or 'it is out of memory'}"
        report.findings.append(checks.RUN.could_not_run(summary, remedy="Mend that, and run the check again."))
    report.inconclusive = bool(report.troubles)
    if session.samples:
        # Like the doctor below, this is loaded only when needed, to keep the check before each job short.
        from . import measure

        report.measurements = measurements = measure.summarise(session.samples)
        if report.healthy:
            report.findings.append(measure.against_baseline(target.seat.name if target.seat else None, measurements))
    if report.failures:
        progress("Looking for the cause")
        report.findings[:0] = _diagnosis(target)
    elif any(finding.id == checks.BUILD.id for finding in report.troubles):
        # A driver set that has lost its loader shows first as a program that does not link.
        report.findings[:0] = [finding for finding in _diagnosis(target) if finding.id == "stack.complete"]
    return report


class _Session:
    def __init__(
        self, target: Target, level: Level, images: Sequence[str], progress: Callable[[str], None], report: Report
    ) -> None:
        self.target, self.level, self.images, self.progress, self.report = target, level, images, progress, report
        self.samples: list[dict[str, str]] = []

    def on_cards(self) -> Iterator[Finding]:
        target, present = self.target, pci.find_cards()
        yield from count_cards(target, present)
        if not (cards := [card for card in present if card.address in target.cards]):
            return
        if refusal := unfit_environment(target.environment):
            yield refusal
            return
        environment = target.environment | ({} if self.level is Level.QUICK else _NO_KERNEL_CACHES)
        card_checks = gpu.CardChecks(target, self._toolchain(), cards, environment, self.samples)
        runs_sycl = self.level is not Level.QUICK and not target.waives(checks.SYCL)
        with card_checks.tools.building(toolchain.SYCL) if runs_sycl else contextlib.nullcontext():
            yield from self._on_the_host(card_checks, present)
        if self.level is Level.QUICK and target.seat and target.user and not target.waives(checks.SYCL):
            # It costs milliseconds while nothing has changed, and finds a broken C++ toolchain before a job does.
            card_checks.tools.build(toolchain.SYCL)
        if card_checks.cards and not card_checks.blocked:
            yield from self._in_images(card_checks)
        if target.require_amx:
            yield cpu.amx(target, card_checks.tools)

    def on_cpu(self) -> Iterator[Finding]:
        target, tools = self.target, self._toolchain()
        self.progress("Compiling and running SYCL on the CPU")
        finding, self.samples = cpu.sycl(
            target, tools, timed=self.level is Level.FULL and not target.waives(checks.SPEED)
        )
        yield finding
        yield (amx := cpu.amx(target, tools))
        yield cpu.numa(cpu_layout.numa_nodes(), target.seat.numa_node if target.seat else None)
        for name in self.images:
            if amx.status is not Status.PASS:
                yield checks.IMAGE.skipped(f"With no card and no AMX, there is nothing to run in {name}.")
            elif trouble := image.obtain(name, target):
                yield trouble
            else:
                yield from self._noted_for(name, [image.on_cpu(name, target, tools)])

    def _on_the_host(self, card_checks: gpu.CardChecks, present: Sequence[pci.Card]) -> Iterator[Finding]:
        card_checks.tools.build(toolchain.LEVEL_ZERO)
        if self.target.needs_mask:
            yield from card_checks.choose_mask(present)
        self.report.facts["affinity_mask"] = card_checks.environment.get(MASK)
        for check, message, step in self._steps(card_checks):
            if not card_checks.cards or card_checks.blocked:
                break
            if check in checks.WAIVABLE and self.target.waives(check):
                yield check.skipped(f"{message} was left out, because smoke_waived_checks says so.")
            else:
                self.progress(message)
                yield from step()

    def _in_images(self, card_checks: gpu.CardChecks) -> Iterator[Finding]:
        for name in self.images:
            self.progress(f"Running in {name}")
            if trouble := image.obtain(name, self.target):
                yield trouble
            else:
                yield from self._noted_for(name, list(image.on_cards(name, card_checks)))

    def _toolchain(self) -> toolchain.Toolchain:
        return toolchain.Toolchain.find(always_compile=self.level is Level.FULL)

    def _steps(self, card_checks: gpu.CardChecks) -> Iterator[tuple[Check, str, Callable[[], Iterator[Finding]]]]:
        yield checks.KERNEL, "Running Level Zero kernels", card_checks.kernels
        if self.level is not Level.QUICK:
            yield checks.SYCL, "Compiling and running SYCL", card_checks.sycl
            # Only now, or cards that cannot work in one process would be blamed for their copies.
            if len(card_checks.cards) > 1:
                yield checks.PEER, "Copying between cards", card_checks.peers
        if self.level is Level.FULL:
            yield checks.MEMORY, "Testing memory", card_checks.memory
            yield checks.SPEED, "Measuring speed", card_checks.speed

    def _noted_for(self, name: str, findings: list[Finding]) -> list[Finding]:
        """The health record has to know which image a finding is about."""
        self.report.images |= {name: findings}
        return findings


def unfit_environment(environment: Mapping[str, str]) -> Finding | None:
    """Under these settings a run would say nothing about the cards."""
    if environment.get("ZE_ENABLE_NULL_DRIVER", "0") not in ("", "0"):
        summary = "ZE_ENABLE_NULL_DRIVER is set, so a program may get a driver that computes nothing."
        return checks.KERNEL.failed(summary, remedy="Unset it.")
    if not numbering.is_readable(mask := environment.get(MASK, "")):
        summary = f"{MASK} is {mask!r:.80}, and Intel's driver aborts on an entry that is no number."
        return checks.KERNEL.failed(summary, remedy="Unset it, or give numbers such as 0,1.")
    return None


def count_cards(target: Target, present: Sequence[pci.Card]) -> Iterator[Finding]:
    remedy = (
        "Power-cycle the host and reseat the card. If the change is meant, set preflight_gpu_count and run site.yml."
    )
    if target.has_own_cards and not target.cards:
        summary = "The runner has no card of its own, and without one its jobs would see every card."
        yield checks.COUNT.failed(summary, remedy="Give it cards in actions_runner_instances, and rerun site.yml.")
        return
    addresses = [card.address for card in present]
    gone = [address for address in target.cards if address not in addresses]
    for address in gone:
        yield checks.COUNT.failed(f"Card {address} is gone from the PCI bus.", device=address, remedy=remedy)
    # A runner with cards of its own does not answer for the others.
    if not gone and (len(present) == target.expected or target.has_own_cards):
        yield checks.COUNT.passed(f"Cards on the PCI bus: {len(present)}.")
    elif not gone:
        summary = f"The PCI bus has {len(present)} discrete Intel GPUs, and should have {target.expected}."
        yield checks.COUNT.failed(summary, evidence=", ".join(addresses), remedy=remedy)


def _diagnosis(target: Target) -> list[Finding]:
    from ..doctor import examination as doctor

    runner = target.seat.name if target.seat else None
    try:
        report = doctor.examine(
            Path("/"), host=target.host, runner=runner, expect_gpus=None if runner else target.expected
        )
    except (CannotTellError, OSError):
        return []
    problems = [finding for finding in report.findings if finding.status in (Status.FAIL, Status.WARN)]
    return [finding for finding in problems if finding.id not in _NO_CAUSES]
