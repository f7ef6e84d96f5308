"""Compiled check programs, each with a manifest that shows whether it is whole and whether its inputs have changed."""

import contextlib
import hashlib
import os
import shutil
import stat
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import file_locks, store
from ..errors import CannotTellError
from . import build_inputs

SCHEMA = 1
# For each program. The older ones serve a rollback, and a supervisor that still runs the previous tool.
KEPT_BUILDS = 3
_MODE = 0o755
_LOCK_SECONDS = 1800


@dataclass(frozen=True)
class Manifest:
    # The SHA-256 of each file in the entry.
    products: dict[str, str]
    # The stamp of each file that the build read or ran.
    inputs: dict[str, str]


@dataclass(frozen=True)
class Entry:
    cache: Path
    program_name: str
    # Stands for the sources, the commands and the compilers' places.
    key: str

    @property
    def folder(self) -> Path:
        return self.cache / f"{self.program_name}-{self.key}"

    @property
    def program(self) -> Path:
        return self.folder / self.program_name

    def is_current(self) -> bool:
        manifest = self._manifest()
        if manifest is None or self.program_name not in manifest.products:
            return False
        try:
            is_whole = all(_digest(self.folder / name) == digest for name, digest in manifest.products.items())
            paths = [*self._folders(), *(self.folder / name for name in manifest.products)]
            is_open = all(stat.S_IMODE(path.stat().st_mode) == _MODE for path in paths)
        except (OSError, ValueError):
            return False
        return is_whole and is_open and not _changed(manifest)

    def changed_inputs(self) -> list[str]:
        manifest = self._manifest()
        return _changed(manifest) if manifest else []

    @contextlib.contextmanager
    def locked(self, stop: threading.Event | None = None) -> Iterator[None]:
        """One build at a time, so that eight runners do not all start the compiler. Only the owner can hold it."""
        store.make_directory(self.cache)
        descriptor = os.open(self.cache / f".{self.program_name}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            deadline = time.monotonic() + _LOCK_SECONDS
            while not file_locks.take_if_free(descriptor):
                if time.monotonic() > deadline or (stop and stop.is_set()):
                    raise TimeoutError(f"another xpuci has been compiling there for {_LOCK_SECONDS} s")
                time.sleep(0.05)
            yield
        finally:
            os.close(descriptor)

    @contextlib.contextmanager
    def scratch(self) -> Iterator[Path]:
        """The caller holds the lock. The name is fixed, so what a killed build left goes with the next one."""
        folder = self.cache / f".{self.program_name}.scratch"
        _remove(folder)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            _remove(folder)

    def install(self, products: Sequence[Path], inputs: dict[str, str]) -> None:
        """Each file is replaced whole, so a check that is running the program meanwhile is not disturbed."""
        if not self.folder.is_dir():
            _remove(self.folder)
            self.folder.mkdir()
        for folder in self._folders():
            folder.chmod(_MODE)
        manifest = Manifest({product.name: _digest(product) for product in products}, inputs)
        for product in products:
            product.chmod(_MODE)
            product.replace(self.folder / product.name)
        # It describes files that have just been replaced, so it is of no use whatever its schema.
        _remove(self._manifest_path)
        store.save(self._manifest_path, SCHEMA, asdict(manifest))
        others = [folder for folder in self.cache.glob(f"{self.program_name}-*") if folder != self.folder]
        for folder in sorted(others, key=lambda folder: -folder.lstat().st_mtime_ns)[KEPT_BUILDS - 1 :]:
            _remove(folder)

    @property
    def _manifest_path(self) -> Path:
        return self.folder / "manifest.json"

    def _folders(self) -> list[Path]:
        """Those that xpuci made, and that a runner's user must pass on the way to the program."""
        return [self.cache.parent, self.cache, self.folder]

    def _manifest(self) -> Manifest | None:
        try:
            return store.read(self._manifest_path, SCHEMA, Manifest, "It is built again.")
        except CannotTellError:
            return None


def _changed(manifest: Manifest) -> list[str]:
    return [name for name, stamp in manifest.inputs.items() if build_inputs.stamp(name) != stamp]


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
