"""The checks on a Xeon: SYCL on the CPU, AMX and the NUMA layout."""

from ..findings import Finding
from ..hardware import cpu
from ..spec import checks
from . import answer, toolchain
from .target import Target
from .transcript import Transcript

_AMX_REMEDY = (
    "Use a 4th generation Xeon or later with kernel 5.16 or later, pass the AMX flags on to a virtual machine, "
    "or set smoke_require_amx: false."
)


def sycl(target: Target, tools: toolchain.Toolchain, timed: bool) -> tuple[Finding, list[dict[str, str]]]:
    seed = answer.fresh_seed()
    argv = [str(tools.build(toolchain.SYCL)), str(seed), "speed" if timed else "kernel", "cpu"]
    environment = tools.runtime({**target.environment, "ONEAPI_DEVICE_SELECTOR": "opencl:cpu"})
    transcript = Transcript.of(argv, seed, target.timeout, environment, target.user)
    if fault := transcript.fault("cpu"):
        remedy = "Rerun site.yml to repair oneAPI. If the answers are wrong, test the host's memory and CPUs."
        return checks.SYCL.failed(
            f"On the CPU, the SYCL kernel {fault}.", evidence=transcript.evidence, remedy=remedy
        ), []
    return checks.SYCL.passed("The SYCL kernel computed the right answers on the CPU."), transcript.events("sample")


def amx(target: Target, tools: toolchain.Toolchain) -> Finding:
    if missing := sorted(cpu.AMX_FLAGS - cpu.flags()):
        summary = f"The CPU offers no AMX: /proc/cpuinfo lacks {', '.join(missing)}."
        return checks.AMX.failed(summary, remedy=_AMX_REMEDY) if target.require_amx else checks.AMX.skipped(summary)
    seed = answer.fresh_seed()
    argv = [str(tools.build(toolchain.AMX)), str(seed)]
    return judge_amx(Transcript.of(argv, seed, target.timeout, target.environment, target.user), target.require_amx)


def judge_amx(transcript: Transcript, required: bool) -> Finding:
    if transcript.events("denied"):
        summary = "The kernel does not let programs use AMX."
        if not required:
            return checks.AMX.skipped(summary, evidence=transcript.evidence)
    elif transcript.mishap:
        summary = f"The AMX tile multiplication {transcript.mishap}."
    elif [tiles.get("wrong") for tiles in transcript.events("tiles")] == ["0"]:
        return checks.AMX.passed("The kernel grants AMX, and a tile multiplication is right.")
    else:
        summary = "The AMX tile multiplication computed wrong answers."
    return checks.AMX.failed(summary, evidence=transcript.evidence, remedy=_AMX_REMEDY)


def numa(nodes: dict[int, str], own: int | None) -> Finding:
    layout = "\n".join(f"node {number}: CPUs {cpus}" for number, cpus in nodes.items())
    if own is not None and own not in nodes:
        return checks.NUMA.failed(
            f"The runner's NUMA node {own} is gone.",
            evidence=layout,
            remedy="Restore sub-NUMA clustering in the firmware set-up, or change numa_node and rerun site.yml.",
        )
    if not nodes:
        return checks.NUMA.skipped("The kernel shows no NUMA nodes.")
    return checks.NUMA.passed(f"NUMA nodes with CPUs: {len(nodes)}.", evidence=layout)
