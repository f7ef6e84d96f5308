"""Finds the DPC++ compiler, and builds the check programs once for each compiler and source."""

from __future__ import annotations

import hashlib
import os
import pkgutil
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .. import paths, process, store
from ..errors import CannotTellError

SYSTEM_CACHE = paths.CACHE_DIR / "programs"
LATEST_COMPILER = Path("/opt/intel/oneapi/compiler/latest")
_BUILD_SECONDS = 600
# The Level Zero adapter and the CPU device load these from beside the compiler.
_COMPANIONS = ("umf/latest/lib", "tcm/latest/lib", "tbb/latest/lib/intel64/gcc4.8", "tbb/latest/lib")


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
SYCL = Recipe("sycl_check", ("sycl_check.cpp", "answer.h"), ("icpx -fsycl -O1 sycl_check.cpp -o sycl_check",))
AMX = Recipe(
    "amx_check", ("amx_check.c", "answer.h"), ("gcc -std=gnu11 -O1 -mamx-tile -mamx-int8 amx_check.c -o amx_check",)
)


class BuildError(Exception):
    """The compiler's own words."""


@dataclass(frozen=True)
class Toolchain:
    home: Path

    @classmethod
    def find(cls) -> Toolchain:
        on_path = shutil.which("icpx")
        for home in (paths.COMPILER_LINK, *([Path(on_path).parent.parent] if on_path else []), LATEST_COMPILER):
            if (home / "bin/icpx").exists():
                return cls(home.resolve())
        raise CannotTellError(
            f"There is no icpx in {paths.COMPILER_LINK}, on PATH or in {LATEST_COMPILER}, so no kernel can be built. "
            "Run site.yml, or install intel-oneapi-compiler-dpcpp-cpp, g++ and libze-dev."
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
        sources = {name: pkgutil.get_data(__package__ or "", f"programs/{name}") or b"" for name in recipe.sources}
        compiler = (self.home / "bin/icpx").stat()
        identity = (recipe, sources, str(self.home), compiler.st_size, compiler.st_mtime_ns)
        name = f"{recipe.name}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}"
        own_cache = SYSTEM_CACHE if os.geteuid() == 0 else Path.home() / ".cache/xpuci/programs"
        for cache in (SYSTEM_CACHE, own_cache):
            if (cache / name / recipe.name).is_file():
                return cache / name / recipe.name
        self._compile(recipe, sources, own_cache / name)
        return own_cache / name / recipe.name

    def _compile(self, recipe: Recipe, sources: dict[str, bytes], folder: Path) -> None:
        store.make_directory(folder)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            for name, content in sources.items():
                Path(scratch, name).write_bytes(content)
            environment = self.runtime({"PATH": f"{self.home}/bin:{process.SYSTEM_PATH}", "TMPDIR": scratch})
            for command in recipe.commands:
                outcome = process.run(command.split(), timeout=_BUILD_SECONDS, env=environment, cwd=Path(scratch))
                if not outcome.ok:
                    raise BuildError(f"$ {command}\n{outcome.tail() or 'It did not finish.'}")
            # The program goes last, since its presence says that the build is whole.
            for product in (*Path(scratch).glob("*.spv"), Path(scratch, recipe.name)):
                store.write_atomically(folder / product.name, product.read_bytes(), 0o755)
