"""Builds each artefact once. An entry is named by its inputs, so a change makes a new entry beside the old one."""

import fcntl
import hashlib
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path

HOME = Path.home() / ".cache/xpuci-lab"
BUILT = HOME / "built"
SOURCES = Path(__file__).resolve().parent
CHECKOUT = SOURCES.parent.parent


def entry(name, inputs, build, intact=lambda folder: True):
    """Return the folder that `build(folder)` filled for these inputs.

    An input is another entry, a source file or folder (its content counts), or any value with a stable repr.
    """
    folder = BUILT / f"{name}-{_digest(inputs)}"
    done = BUILT / f"{folder.name}.done"
    with locked(folder.name):
        if not (done.exists() and folder.exists() and intact(folder)):
            done.unlink(missing_ok=True)
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir(parents=True)
            with step(f"building {name}"):
                build(folder)
            done.touch()
    return folder


@contextmanager
def locked(name):
    path = HOME / "locks" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def step(title):
    started = time.monotonic()
    sys.stderr.write(f"lab: {title}\n")
    yield
    sys.stderr.write(f"lab: {title}: done in {time.monotonic() - started:.0f} s\n")


def _digest(inputs):
    digest = hashlib.sha256()
    for item in inputs:
        if not isinstance(item, Path):
            digest.update(repr(item).encode())
        elif item.is_relative_to(BUILT):
            digest.update(str(item.relative_to(BUILT)).encode())
        else:
            for file in sorted(item.rglob("*")) if item.is_dir() else [item]:
                if file.is_file() and "__pycache__" not in file.parts:
                    digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:12]
