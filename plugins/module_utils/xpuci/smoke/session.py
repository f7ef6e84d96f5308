"""One smoke run: the checks of a level in order and, if they do not pass, the doctor's word on why."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ..doctor.versions import stack_versions
from ..errors import CannotTellError
from ..findings import Finding, Report, Status
from ..hardware import cpu as cpu_layout
from ..hardware import pci
from . import checks, cpu, gpu, image, numbering, toolchain
from .target import MASK, Target
from .trouble import TroubleError

LEVELS = ("quick", "standard", "full")
# A kernel from the driver's cache would hide a broken graphics compiler.
_NO_KERNEL_CACHES = {"NEO_CACHE_PERSISTENT": "0", "SYCL_CACHE_PERSISTENT": "0"}


def run(
    target: Target,
    level: str,
    images: Sequence[str] = (),
    progress: Callable[[str], None] = lambda _: None,
    versions: dict[str, str] | None = None,
) -> Report:
    facts = {
        "level": level,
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
        report.inconclusive = True
    except toolchain.BuildError as error:
        remedy = "Rerun site.yml, or install gcc, g++, libze-dev and a whole DPC++ compiler."
        report.findings.append(checks.BUILD.failed("A check does not compile.", evidence=str(error), remedy=remedy))
    except CannotTellError as error:
        report.findings.append(checks.BUILD.skipped(str(error)))
        report.inconclusive = True
    if session.samples:
        # Like the doctor below, this is loaded only when needed, to keep the check before each job short.
        from . import measure

        report.facts["measurements"] = measurements = measure.summarise(session.samples)
        if report.healthy:
            report.findings.append(measure.against_baseline(target.seat.name if target.seat else None, measurements))
    if not report.healthy:
        progress("Looking for the cause")
        report.findings[:0] = _diagnosis(target)
    return report


class _Session:
    def __init__(
        self, target: Target, level: str, images: Sequence[str], progress: Callable[[str], None], report: Report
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
        environment = target.environment | ({} if self.level == "quick" else _NO_KERNEL_CACHES)
        bench = gpu.Bench(target, toolchain.Toolchain.find(), cards, environment, self.samples)
        bench.tools.build(toolchain.LEVEL_ZERO)
        if target.needs_mask:
            yield from bench.choose_mask(present)
        self.report.facts["affinity_mask"] = bench.environment.get(MASK)
        steps = {"Running Level Zero kernels": bench.kernels}
        if self.level != "quick":
            steps |= {"Compiling and running SYCL": bench.sycl, "Copying between cards": bench.peers}
        if self.level == "full":
            steps |= {"Testing memory": bench.memory, "Measuring speed": bench.speed}
        for message, step in steps.items():
            if bench.cards and not bench.blocked:
                self.progress(message)
                yield from step()
        for name in self.images if bench.cards and not bench.blocked else ():
            self.progress(f"Running in {name}")
            yield from [failure] if (failure := image.obtain(name, target)) else image.on_cards(name, bench)
        if target.require_amx:
            yield cpu.amx(target, bench.tools)

    def on_cpu(self) -> Iterator[Finding]:
        target, tools = self.target, toolchain.Toolchain.find()
        self.progress("Compiling and running SYCL on the CPU")
        finding, self.samples = cpu.sycl(target, tools, timed=self.level == "full")
        yield finding
        yield (amx := cpu.amx(target, tools))
        yield cpu.numa(cpu_layout.numa_nodes(), target.seat.numa_node if target.seat else None)
        for name in self.images:
            if amx.status is Status.PASS:
                yield image.obtain(name, target) or image.on_cpu(name, target, tools)
            else:
                yield checks.IMAGE.skipped(f"With no card and no AMX, there is nothing to run in {name}.")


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
    addresses = [card.address for card in present]
    gone = [address for address in target.cards if address not in addresses]
    for address in gone:
        yield checks.COUNT.failed(f"Card {address} is gone from the PCI bus.", device=address, remedy=remedy)
    # A runner with cards of its own does not answer for the others.
    if not gone and (len(present) == target.expected or (target.seat and target.seat.cards)):
        yield checks.COUNT.passed(f"Cards on the PCI bus: {len(present)}.")
    elif not gone:
        summary = f"The PCI bus has {len(present)} discrete Intel GPUs, and should have {target.expected}."
        yield checks.COUNT.failed(summary, evidence=", ".join(addresses), remedy=remedy)


def _diagnosis(target: Target) -> list[Finding]:
    from ..doctor import session as doctor

    runner = target.seat.name if target.seat else None
    try:
        report = doctor.examine(
            Path("/"), host=target.host, runner=runner, expect_gpus=None if runner else target.expected
        )
    except CannotTellError:
        return []
    return [finding for finding in report.findings if finding.status in (Status.FAIL, Status.WARN)]
