"""Finds the DPC++ compiler, and builds a check program again whenever it is damaged or any of its inputs changes."""

from __future__ import annotations

import contextlib
import hashlib
import os
import pkgutil
import shutil
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .. import paths, process
from ..spec import checks
from . import build_inputs, program_cache
from .program_cache import Entry
from .trouble import RESOURCES_REMEDY, TroubleError, rule_out

SYSTEM_CACHE = paths.CACHE_DIR / "programs"
LATEST_COMPILER = Path("/opt/intel/oneapi/compiler/latest")
_BUILD_SECONDS = 600
_SCRATCH_MIB = 64
# The Level Zero adapter and the CPU device load these from beside the compiler.
_COMPANIONS = ("umf/latest/lib", "tcm/latest/lib", "tbb/latest/lib/intel64/gcc4.8", "tbb/latest/lib")
_REPAIR = (
    "Rerun site.yml, which restores the pinned driver set and compiler, and installs g++ and libze-dev if they are "
    "gone; beside a preinstalled driver, install libze-dev yourself. If that is not enough, `sudo dpkg --verify` lists "
    "the damaged files and `dpkg --search FILE` their packages: reinstall those with `apt-get install --reinstall`."
)
# What this process has compiled. One `full` run serves all of a host's runners with one compilation.
_compiled: set[Entry] = set()


@dataclass(frozen=True)
class Recipe:
    name: str
    sources: tuple[str, ...]
    commands: tuple[str, ...]


LEVEL_ZERO = Recipe(
    "ze_check",
    ("ze_check.c", "ze_device.h", "kernels.cl", "answer.h"),
    (
        "gcc -std=c11 -O2 ze_check.c -o ze_check -lze_loader",
        "icx -x cl -cl-std=CL3.0 --target=spirv64 -c kernels.cl -o kernels.spv",
    ),
)
SYCL = Recipe(
    "sycl_check",
    ("sycl_check.cpp", "answer.h"),
    # icpx takes only headers and libraries from g++, but a job's build runs g++ itself.
    ("g++ -x c++ -c answer.h -o answer.o", "icpx -fsycl -O1 sycl_check.cpp -o sycl_check"),
)
AMX = Recipe(
    "amx_check", ("amx_check.c", "answer.h"), ("gcc -std=gnu11 -O1 -mamx-tile -mamx-int8 amx_check.c -o amx_check",)
)


@dataclass(frozen=True)
class Toolchain:
    """It serves one run, in which each program is verified once."""

    home: Path
    always_compile: bool = False
    _programs: dict[Recipe, Path] = field(default_factory=dict)
    _under_way: dict[Recipe, Future[Entry]] = field(default_factory=dict)

    @classmethod
    def find(cls, always_compile: bool = False) -> Toolchain:
        homes = [paths.COMPILER_LINK]
        if on_path := shutil.which("icpx"):
            homes.append(Path(on_path).parent.parent)
        for home in (*homes, LATEST_COMPILER):
            if (home / "bin/icpx").exists():
                return cls(home.resolve(), always_compile)
        raise _cannot_build(
            f"there is no icpx in {paths.COMPILER_LINK}, on PATH or in {LATEST_COMPILER}",
            "Run site.yml, or install intel-oneapi-compiler-dpcpp-cpp, g++ and libze-dev.",
        )

    def runtime(self, environment: dict[str, str]) -> dict[str, str]:
        """`environment` with the SYCL runtime. Only the SYCL program gets this: it breaks PyTorch's wheels."""
        folders = [self.home / "lib", self.home / "opt/compiler/lib"]
        folders += [self.home.parent.parent / companion for companion in _COMPANIONS]
        search = ":".join([*map(str, folders), *filter(None, [environment.get("LD_LIBRARY_PATH")])])
        cpu_device = self.home / "lib/libintelocl.so"
        loads_cpu = {"OCL_ICD_FILENAMES": str(cpu_device)} if cpu_device.exists() else {}
        return {**environment, **loads_cpu, "LD_LIBRARY_PATH": search}

    def build(self, recipe: Recipe) -> Path:
        """Return the program. Root never takes one from a folder that another user can write."""
        if recipe not in self._programs:
            begun = self._under_way.pop(recipe, None)
            self._programs[recipe] = (begun.result() if begun else self._provide(recipe)).program
        return self._programs[recipe]

    @contextlib.contextmanager
    def building(self, recipe: Recipe) -> Iterator[None]:
        """Begin on another core what `build` will be asked for in the block. Only that raises its failure."""
        stop = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            # On a host with no room for one more thread, `build` does the work itself.
            with contextlib.suppress(RuntimeError):
                self._under_way[recipe] = pool.submit(self._provide, recipe, stop)
            try:
                yield
            finally:
                # Nobody needs it after all, and Ctrl-C must not wait for a compiler.
                self._under_way.pop(recipe, None)
                stop.set()

    @property
    def _search_path(self) -> str:
        return f"{self.home}/bin:{process.SYSTEM_PATH}"

    def _provide(self, recipe: Recipe, stop: threading.Event | None = None) -> Entry:
        sources = {name: pkgutil.get_data(__package__ or "", f"programs/{name}") or b"" for name in recipe.sources}
        identity = (program_cache.SCHEMA, recipe, sources, str(self.home))
        key = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        shared = Entry(SYSTEM_CACHE, recipe.name, key)
        own = shared if os.geteuid() == 0 else Entry(Path.home() / ".cache/xpuci/programs", recipe.name, key)
        for entry in (shared, own):
            if self._will_do(entry):
                return entry
        try:
            with own.locked(stop):
                if not self._will_do(own):
                    self._compile(recipe, sources, own, stop)
        except OSError as error:
            remedy = "Free some space on that disk, and see that the folder can be written."
            raise _cannot_build(f"{own.cache} cannot be written ({error.strerror or error})", remedy) from error
        return own

    def _will_do(self, entry: Entry) -> bool:
        return (entry in _compiled or not self.always_compile) and entry.is_current()

    def _compile(self, recipe: Recipe, sources: dict[str, bytes], entry: Entry, stop: threading.Event | None) -> None:
        began = time.time_ns()
        with entry.scratch() as scratch:
            for name, content in sources.items():
                (scratch / name).write_bytes(content)
            environment = self.runtime({"PATH": self._search_path, "TMPDIR": str(scratch)})
            traced, printed = environment | build_inputs.tracing(scratch), ""
            for step, command in enumerate(recipe.commands):
                argv = command.split()
                flags = build_inputs.flags(step, links="-c" not in argv)
                outcome = process.run([*argv, *flags], timeout=_BUILD_SECONDS, env=traced, cwd=scratch, stop=stop)
                if not outcome.ok:
                    raise _failure(command, outcome, environment, entry)
                printed += outcome.stderr
            if not (scratch / recipe.name).is_file():
                raise _cannot_build(f"the compiler reports success, and has made no {recipe.name}", _REPAIR)
            commands = [command.split()[0] for command in recipe.commands]
            # A file of default options, such as icpx.cfg, may appear beside the compiler.
            inputs = [*build_inputs.collect(scratch, printed, self._search_path, commands), str(self.home / "bin")]
            products = [*scratch.glob("*.spv"), scratch / recipe.name]
            entry.install(products, build_inputs.stamps(inputs, began))
        _compiled.add(entry)


def _failure(command: str, outcome: process.Result, environment: dict[str, str], entry: Entry) -> TroubleError:
    evidence = f"$ {command}\n{build_inputs.complaints(outcome.stderr)}"
    if "No space left on device" in outcome.stderr or shutil.disk_usage(entry.cache).free < _SCRATCH_MIB << 20:
        remedy = f"Free at least {_SCRATCH_MIB} MiB there."
        return _cannot_build(f"the disk under {entry.cache} is full", remedy, evidence)
    if outcome.timed_out:
        return _cannot_build(f"the compiler did not finish in {_BUILD_SECONDS} s", RESOURCES_REMEDY, evidence)
    if outcome.start_error is None or outcome.start_error in process.SHORTAGES:
        rule_out(outcome, environment, None)
    if changed := entry.changed_inputs():
        evidence += f"\nChanged since it last compiled: {', '.join(map(os.path.normpath, changed[:5]))}"
    return _cannot_build(f"`{command.split()[0]}` fails on {entry.program_name}", _REPAIR, evidence)


def _cannot_build(cause: str, remedy: str, evidence: str = "") -> TroubleError:
    summary = f"The check does not compile: {cause}."
    return TroubleError(checks.BUILD.could_not_run(summary, remedy=remedy, evidence=evidence))
