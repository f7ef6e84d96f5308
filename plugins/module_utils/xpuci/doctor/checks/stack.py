"""The driver set: whole, of one piece, and fit for the cards, the kernel and the SYCL runtime."""

from collections.abc import Iterator

from ...findings import Check, Finding, Status
from ...hardware.models import BATTLEMAGE
from ...packages import exact_dependencies, leading_numbers
from .. import known_faults
from ..probe.log import NO_DEVICE, Kind
from ..probe.snapshot import Snapshot
from ..probe.stack import GPU_PACKAGE, Library, SyclRuntime
from . import history

COMPLETE = Check("stack.complete", "The Level Zero loader, the GPU driver and its compiler (IGC) are installed.")
MATCHED = Check("stack.matched", "The runtime gets the IGC that it was released with, and exact dependencies hold.")
RUNTIME = Check("stack.runtime", "The compute runtime is new enough for the cards and for the kernel.")
LOADER = Check("stack.loader", "The Level Zero loader has every function that the SYCL runtime calls.")
FAULTS = Check(
    "stack.known-faults", "The runtime is not a build that is known to fail on such a host, and has not crashed."
)
PINNED = Check("stack.pinned", "The installed driver set is the one that last proved itself.")

_PARTS = {
    "loader": "the Level Zero loader (libze1)",
    "driver": "the Level Zero GPU driver (libze-intel-gpu1)",
    "igc": "the graphics compiler (libigc2 or intel-igc-core-2)",
}
_REINSTALL = "Install one whole driver set from one source, or rerun site.yml."
# Distributions pair a runtime with an IGC of the release before or after.
_IGC_TOLERANCE = 3


def judge(host: Snapshot) -> Iterator[Finding]:
    yield (complete := _complete(host))
    later = {MATCHED: _matched, RUNTIME: _runtime, LOADER: _loader, FAULTS: _faults, PINNED: _pinned}
    failed = complete.status is Status.FAIL
    for check, examine in later.items():
        if failed:
            yield check.skipped("It depends on a check that failed.")
        else:
            yield (finding := examine(host) or check.skipped("The host's files do not show it."))
            failed = finding.status is Status.FAIL


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def _complete(host: Snapshot) -> Finding:
    stack, whole = host.stack, host.observed.whole
    if not (whole or stack.any_gpu_software or stack.lists_every_package):
        return COMPLETE.skipped("The host's files show neither packages nor libraries.")
    found = {part for view in stack.views if view.environment.in_force for part in view.libraries} | set(
        stack.libraries
    )
    found |= set() if whole else {part for part in _PARTS if stack.package(part)}
    # An excerpt of a host seldom bothers with IGC.
    needed = [part for part in _PARTS if part != "igc" or whole or stack.lists_every_package]
    packages = {name: package for name, package in (stack.packages or {}).items() if GPU_PACKAGE.match(name)}
    evidence = "\n".join(f"{name} {package.version}" for name, package in sorted(packages.items()))
    if missing := [_PARTS[part] for part in needed if part not in found]:
        if host.observed.unreadable:
            return COMPLETE.skipped(f"The files that can be read do not show {' and '.join(missing)}.")
        return COMPLETE.failed(f"The host lacks {' and '.join(missing)}.", evidence=evidence, remedy=_REINSTALL)
    if broken := [name for name, package in packages.items() if not package.complete]:
        summary = f"The install of {', '.join(broken)} stopped half-way."
        remedy = "Rerun site.yml. On a host that it has not set up, run `apt-get install --fix-broken`."
        return COMPLETE.failed(summary, evidence=evidence, remedy=remedy)
    return COMPLETE.passed("Loader, driver and graphics compiler are installed.", evidence=evidence)


def _matched(host: Snapshot) -> Finding | None:
    stack, build = host.stack, history.runtime_build(host)
    installed = stack.packages or {}
    for name, package in installed.items():
        if not GPU_PACKAGE.match(name):
            continue
        for other, version in exact_dependencies(package.depends).items():
            if other in installed and installed[other].version != version:
                summary = f"{name} needs {other} {version}, and {installed[other].version} is installed."
                return MATCHED.failed(summary, remedy=_REINSTALL)
    if build is None:
        return None
    # The runtime's own release first, then whatever a search path puts in front of it.
    copies = [Library("its package", stack.version("igc"))]
    views = [stack.libraries, *(view.libraries for view in stack.views if view.environment.in_force)]
    copies += [libraries["igc"] for libraries in views if "igc" in libraries]
    wanted = known_faults.IGC_FOR_BUILD.get(build) or copies[0].version[:2]
    for copy in copies:
        if len(copy.version) > 1 and len(wanted) > 1 and copy.version[:2] != wanted:
            far = copy.version[0] != wanted[0] or abs(copy.version[1] - wanted[1]) > _IGC_TOLERANCE
            if not far and _is_distributions_choice(host, copy):
                continue
            return (MATCHED.failed if far else MATCHED.warned)(
                f"Runtime build {build} goes with IGC {dotted(wanted)}, and gets {dotted(copy.version)}.",
                evidence=f"from {copy.path}",
                remedy=f"Take any other IGC off LD_LIBRARY_PATH and out of /usr/local/lib. {_REINSTALL}",
            )
    if (opencl := stack.version("opencl")[2:3]) and opencl != (build,):
        summary = (
            f"The Level Zero driver is build {build}, and the OpenCL driver build {opencl[0]}. They share one IGC."
        )
        return MATCHED.warned(summary, remedy=_REINSTALL)
    return MATCHED.passed("The parts of the driver set belong together.")


def _is_distributions_choice(host: Snapshot, igc: Library) -> bool:
    """Whether this is the IGC that a distribution's runtime package asks for. It offers no other."""
    driver, packaged = host.stack.package("driver"), host.stack.package("igc")
    if not (driver and packaged and packaged[0].startswith("libigc")):
        return False
    return packaged[0] in driver[1].depends and igc.version[:2] == host.stack.version("igc")[:2]


def _runtime(host: Snapshot) -> Finding | None:
    if (release := history.runtime_release(host)) is None:
        return None
    found = f"Compute runtime build {history.runtime_build(host)}"
    overridden = any("OverrideGpuAddressSpace" in view.environment.variables for view in host.stack.views)
    new_kernel = leading_numbers(host.kernel or "") >= known_faults.I915_ADDRESS_SPACE_KERNEL
    for gpu in host.gpus:
        family = gpu.model.family if gpu.model else None
        in_tree_i915 = (gpu.driver or (family and family.driver)) == "i915" and not (family and family.dkms)
        if gpu.model and release < gpu.model.runtime_floor:
            summary, floor = f"{found} does not know the {gpu.model.name}.", gpu.model.runtime_floor
            verdict = RUNTIME.failed
        elif in_tree_i915 and new_kernel and release < known_faults.I915_ADDRESS_SPACE_RUNTIME and not overridden:
            summary = f"{found} may reject the address space that i915 reports in kernel {host.kernel}."
            floor = known_faults.I915_ADDRESS_SPACE_RUNTIME
            # The reports are of 6.8 with Intel's builds. Ubuntu patches its own, and later kernels may differ.
            package = host.stack.package("driver")
            reported = leading_numbers(host.kernel or "")[:2] == known_faults.I915_ADDRESS_SPACE_KERNEL
            verdict = (
                RUNTIME.failed if reported and not (package and "ubuntu" in package[1].version) else RUNTIME.warned
            )
        else:
            continue
        return verdict(summary, remedy=f"Install compute runtime {dotted(floor)} or later.")
    return RUNTIME.passed(f"{found} suits the cards and the kernel.")


def _loader(host: Snapshot) -> Finding | None:
    stack = host.stack
    pairs = [(stack.compiler, stack.libraries.get("loader"))]
    for view in stack.views:
        runtimes = (view.sycl_on_path, view.sycl_of_python) if view.environment.in_force else ()
        pairs += [(runtime, view.libraries.get("loader")) for runtime in runtimes]
    verdict = None
    for runtime, loader in pairs:
        version = (loader.version if loader else ()) or stack.version("loader")
        if runtime is None or (lacking := _lacking(runtime, loader, version)) is None:
            continue
        if lacking:
            floor = max(known_faults.LOADER_FOR_FUNCTION.get(function, (0, 0)) for function in lacking)
            return LOADER.failed(
                f"The Level Zero loader {dotted(version)} is older than the SYCL runtime, which calls {lacking[0]}.",
                evidence=f"SYCL runtime: {runtime.folder}\nloader: {loader.path if loader else 'libze1'}",
                remedy=f"Upgrade libze1{f' to {dotted(floor)} or later' if any(floor) else ''}.",
            )
        verdict = LOADER.passed("The loader has all that the SYCL runtime calls.")
    return verdict


def _lacking(runtime: SyclRuntime, loader: Library | None, version: tuple[int, ...]) -> list[str] | None:
    if runtime.needs is not None and loader and loader.symbols:
        return sorted(runtime.needs - loader.symbols.offers)
    by_year = [function for year, function in known_faults.FUNCTION_FOR_SYCL_YEAR.items() if runtime.version >= (year,)]
    if not (version and (needs := runtime.needs or by_year)):
        return None
    return sorted(function for function in needs if known_faults.LOADER_FOR_FUNCTION.get(function, ()) > version)


def _faults(host: Snapshot) -> Finding | None:
    build = history.runtime_build(host)
    battlemages = [gpu for gpu in host.gpus if gpu.model and gpu.model.family is BATTLEMAGE]
    crashes = history.recent(host, NO_DEVICE, Kind.DRIVER_CRASH)
    signs = [*crashes[-2:], *(line for gpu in host.gpus for line in history.recent_faults(host, gpu)[-2:])]
    remedy = "Pin another driver set with level_zero_version, and do not follow a rolling repository."
    if battlemages and build == known_faults.BUILD_CRASHING_BATTLEMAGE:
        behaviour = "is crashing" if signs else "has been reported to crash"
        summary = f"Runtime build {build} {behaviour} under load on Arc B cards."
        return (FAULTS.failed if signs else FAULTS.warned)(summary, evidence="\n".join(signs), remedy=remedy)
    if crashes:
        changed = ", which changed since it was proven" if _moved(host) else ""
        return (FAULTS.failed if _moved(host) else FAULTS.warned)(
            f"Programs have crashed inside the GPU driver{changed}.",
            evidence="\n".join([*signs, *_moved(host)]),
            remedy=remedy,
        )
    if len(battlemages) > 1 and build in known_faults.BUILDS_FAILING_TOGETHER:
        summary = f"Runtime build {build} has been reported to fail when one process uses several Arc B cards."
        return FAULTS.warned(
            summary, evidence=f"{known_faults.RUNTIME_ISSUES}/921", remedy=f"Run `xpuci smoke`. {remedy}"
        )
    return FAULTS.passed(f"No fault is known for runtime build {build}.") if build else None


def _pinned(host: Snapshot) -> Finding | None:
    if not host.known_good or host.stack.packages is None:
        return None
    if moved := _moved(host):
        summary = "The driver set is not the one that last proved itself."
        return PINNED.warned(summary, evidence="\n".join(moved), remedy="Rerun site.yml, which restores or proves it.")
    return PINNED.passed("The driver set is the known-good one.")


def _moved(host: Snapshot) -> list[str]:
    installed = host.stack.packages or {}
    return [
        f"{name}: {version} -> {installed[name].version}"
        for name, version in host.known_good.items()
        if name in installed and installed[name].version != version
    ]
