"""The user-space stack: its packages, and the copy of each library that a program would load."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass

from ... import packages, paths
from ...packages import Package, leading_numbers
from ..host_reader import Tree, lines_like
from ..versions import PARTS
from . import symbols
from .environment import Environment
from .symbols import Symbols

LIBRARIES = {
    "loader": ("libze_loader.so.1",),
    "driver": ("libze_intel_gpu.so.1", "libze_intel_gpu_legacy1.so.1"),
    "igc": ("libigc.so.2", "libigc.so.1"),
    "gmm": ("libigdgmm.so.12",),
    "libstdc++": ("libstdc++.so.6",),
}
_DEFAULT_FOLDERS = ("usr/lib/x86_64-linux-gnu", "lib/x86_64-linux-gnu", "usr/lib64", "usr/lib")
_STOCK_FILES = {"libc.conf": ["usr/local/lib", "usr/local/lib64"], "x86_64-linux-gnu.conf": [*_DEFAULT_FOLDERS[:2]]}
GPU_PACKAGE = re.compile(r"libze|level-zero|libig[cd]|intel-(?:igc|opencl|ocloc|level-zero|gmm)")
# A database without these is an excerpt.
_ESSENTIAL = ("dpkg", "libc6", "base-files")
_OTHER_PACKAGE = re.compile(
    r"intel-(?:oneapi-compiler|i915|fw|xe)|(?:linux-)?firmware|libstdc\+\+6|libc6$|dpkg$|base-files$"
)
_FIELDS = lines_like(r"(?:Package|Status|Version|Architecture|Depends):.*")
_ADAPTER = "libur_adapter_level_zero*.so.0"
_COMPILERS = (str(paths.COMPILER_LINK), "/opt/intel/oneapi/compiler/latest")


@dataclass(frozen=True)
class Library:
    # With its links followed, so the name usually holds the version.
    path: str
    version: tuple[int, ...]
    symbols: Symbols | None = None

    @property
    def is_packaged(self) -> bool:
        return self.path.startswith(("/usr/lib", "/lib"))


@dataclass(frozen=True)
class SyclRuntime:
    folder: str
    version: tuple[int, ...]
    # The Level Zero functions that it needs from the loader, if its library could be read.
    needs: frozenset[str] | None


@dataclass(frozen=True)
class View:
    """What one environment puts in front of the system's libraries."""

    environment: Environment
    libraries: dict[str, Library]
    sycl_on_path: SyclRuntime | None
    sycl_of_python: SyclRuntime | None


@dataclass(frozen=True)
class Stack:
    packages: dict[str, Package] | None
    libraries: dict[str, Library]
    views: list[View]
    compiler: SyclRuntime | None

    def package(self, part: str) -> tuple[str, Package] | None:
        names = PARTS.get(part) or {"gmm": ("libigdgmm12",), "opencl": ("intel-opencl-icd",)}.get(part, ())
        return next(((name, self.packages[name]) for name in names if self.packages and name in self.packages), None)

    def version(self, part: str) -> tuple[int, ...]:
        """The installed version, by its package or else by its file's name. Empty if it is not known."""
        if package := self.package(part):
            return leading_numbers(package[1].version)
        return self.libraries[part].version if part in self.libraries else ()

    @property
    def any_gpu_software(self) -> bool:
        return bool(self.libraries.keys() - {"libstdc++"}) or any(map(GPU_PACKAGE.match, self.packages or ()))

    @property
    def lists_every_package(self) -> bool:
        return any(name in (self.packages or ()) for name in _ESSENTIAL)


def read(tree: Tree, environments: list[Environment]) -> Stack:
    installed = _packages(tree)
    folders = _search_order(tree)
    return Stack(
        packages=installed,
        libraries=_libraries(tree, folders),
        views=[_view(tree, environment, folders) for environment in environments],
        compiler=_compiler(tree, installed or {}),
    )


def _packages(tree: Tree) -> dict[str, Package] | None:
    def keep(text: str) -> str:
        stanzas = [(re.search(r"^Package: *(\S+)", stanza, re.MULTILINE), stanza) for stanza in text.split("\n\n")]
        named = [(match[1], stanza) for match, stanza in stanzas if match]
        ours = [_FIELDS(stanza) for name, stanza in named if GPU_PACKAGE.match(name) or _OTHER_PACKAGE.match(name)]
        return "\n\n".join(ours or [_FIELDS(stanza) for _, stanza in named[:1]])

    text = tree.text(str(packages.DPKG_STATUS), keep)
    if text is None:
        return None
    installed = packages.parse(text)
    # A stanza without a state, or an installed package without a version, was cut short.
    cut_short = any(
        not re.search(r"^Status: \S+ \S+ \S+", stanza, re.MULTILINE)
        or (
            re.search(r"^Status:.* installed", stanza, re.MULTILINE)
            and not re.search(r"^Version: *[0-9]", stanza, re.MULTILINE)
        )
        for stanza in text.split("\n\n")
    )
    if cut_short:
        tree.garbled.add(str(packages.DPKG_STATUS))
    return None if cut_short else installed


def _search_order(tree: Tree) -> list[str]:
    """ldconfig reads its files in the order of their names. A capture may lack the two that every host has."""
    files = dict(_STOCK_FILES)
    for name in tree.peek("etc/ld.so.conf.d", "*.conf"):
        files[name] = (tree.text(f"etc/ld.so.conf.d/{name}", lines_like(r"/\S+")) or "").split()
    return [*(folder for _, folders in sorted(files.items()) for folder in folders), *_DEFAULT_FOLDERS]


def _libraries(tree: Tree, folders: list[str], preloaded: tuple[str, ...] = ()) -> dict[str, Library]:
    found = {}
    for part, names in LIBRARIES.items():
        candidates = [path for path in preloaded if posixpath.basename(path).startswith(names) and tree.exists(path)]
        copies = (f"{folder}/{copy}" for name in names for folder in folders for copy in _copies(tree, folder, name))
        if path := next(iter(candidates), None) or next(copies, None):
            real = tree.real(path)
            version = leading_numbers(real.rpartition(".so.")[2])
            content = symbols.read(tree, real) if part in ("loader", "driver") else None
            found[part] = Library(f"/{real}", version if len(version) > 1 else (), content)
    return found


def _copies(tree: Tree, folder: str, name: str) -> list[str]:
    """The library's link first. A capture may have kept only the file that it pointed to, or made it a copy."""
    names = [
        copy for copy in tree.names(folder, f"{name}*") if re.fullmatch(r"(?:\.[0-9][0-9.+]*)?", copy[len(name) :])
    ]
    if tree.whole or (name in names and tree.link_target(f"{folder}/{name}")):
        return [name] if tree.exists(f"{folder}/{name}") else []
    return sorted(names, key=lambda copy: leading_numbers(copy.rpartition(".so.")[2]), reverse=True)


def _view(tree: Tree, environment: Environment, system_folders: list[str]) -> View:
    on_path = environment.paths("LD_LIBRARY_PATH")
    # conda's Python looks in its own lib folder before anywhere else.
    condas = environment.paths("CONDA_PREFIX") + [it for it in environment.python_prefixes if "conda" in it]
    first = [f"{prefix}/lib" for prefix in condas] + on_path
    libraries = _libraries(tree, first + system_folders, tuple(environment.paths("LD_PRELOAD")))
    of_python = (_sycl(tree, f"{prefix}/lib") for prefix in environment.python_prefixes)
    sycl_on_path = next(filter(None, (_sycl(tree, folder) for folder in on_path)), None)
    return View(environment, libraries, sycl_on_path, next(filter(None, of_python), None))


def _sycl(tree: Tree, folder: str) -> SyclRuntime | None:
    """The SYCL runtime in a folder of oneAPI or of a Python environment."""
    adapters = tree.names(folder, _ADAPTER)
    release = re.search(r"/compiler/(20[0-9]{2}\.[0-9]+)/lib$", f"/{tree.real(folder)}")
    sites = [f"{folder}/{python}/site-packages" for python in tree.peek(folder, "python3*")]
    wheels = [name for site in sites for name in tree.names(site, "intel_sycl_rt-*")]
    if not (
        adapters or release or wheels or tree.names(folder, "libur_loader.so*") or tree.names(folder, "libsycl.so*")
    ):
        return None
    version = leading_numbers(release[1] if release else wheels[0].partition("-")[2] if wheels else "")
    contents = [content for name in adapters if (content := symbols.read(tree, f"{folder}/{name}"))]
    needs = frozenset().union(*(content.needs for content in contents)) if contents else None
    return SyclRuntime(folder, version[:2], needs)


def _compiler(tree: Tree, installed: dict[str, Package]) -> SyclRuntime | None:
    releases = [f"/opt/intel/oneapi/compiler/{name}" for name in tree.names("opt/intel/oneapi/compiler", "20*")]
    for folder in (*_COMPILERS, *reversed(releases)):
        if tree.is_folder(folder) and (runtime := _sycl(tree, f"/{tree.real(folder)}/lib")):
            return runtime
    for name in sorted(installed, reverse=True):
        if name.startswith("intel-oneapi-compiler-dpcpp-cpp"):
            return SyclRuntime(name, leading_numbers(installed[name].version)[:2], None)
    return None
