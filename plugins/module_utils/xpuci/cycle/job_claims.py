"""Records which images and cache entries a job brought, so that those may be pruned and nobody else's."""

import contextlib
import os
import re
import stat
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import docker_images, paths, store, untrusted_files
from ..docker_images import Arrival, Stock
from . import caches
from .runner import Runner

SCHEMA = 1
# In the runner's folder. The `docker` on a job's PATH writes it, and so can any job.
NOTES = ".xpuci-images"
MAX_NOTES_BYTES = 1 << 18
_NOTE = re.compile(rb"(new|named) (sha256:[0-9a-f]{64}) ([!-~]{1,400})")


@dataclass(frozen=True)
class _Before:
    images: Stock | None
    # None if there is nothing to claim.
    cache_entries: tuple[str, ...] | None


def begin(runner: Runner) -> None:
    """Call this before the job's first step."""
    _path(runner).unlink(missing_ok=True)
    with untrusted_files.opened(runner.folder) as folder:
        untrusted_files.remove(folder, NOTES)
    images = docker_images.stock() if runner.host.docker else None
    if images:
        docker_images.forget_gone(images)
    caches.forget_gone()
    store.save(_path(runner), SCHEMA, asdict(_Before(images, caches.in_borrowed_home(runner))), 0o600)


def settle(runner: Runner) -> None:
    """Call this after the job. If Docker does not answer, a later call records the images."""
    if not (before := _read(runner)):
        return
    if before.cache_entries is not None:
        # Only once: by a later call, the account's owner may have added entries.
        store.save(_path(runner), SCHEMA, asdict(_Before(before.images, None)), 0o600)
        caches.claim_added(runner, before.cache_entries)
    if before.images:
        docker_images.claim(parse(_notes(runner.folder)), before.images)
        docker_images.forget_gone(docker_images.stock())
    _path(runner).unlink()


def parse(notes: bytes) -> list[Arrival]:
    """A line that is cut short, or that the wrapper would not write, counts for nothing."""
    matches = (_NOTE.fullmatch(line) for line in notes.split(b"\n")[:-1])
    return [Arrival(match[2].decode(), match[3].decode(), match[1] == b"new") for match in matches if match]


def _notes(folder: Path) -> bytes:
    with (
        contextlib.suppress(OSError),
        untrusted_files.opened(folder) as home,
        untrusted_files.opened(NOTES, home, untrusted_files.FILE) as file,
    ):
        if stat.S_ISREG(os.fstat(file).st_mode):
            return os.read(file, MAX_NOTES_BYTES)
    return b""


def _read(runner: Runner) -> _Before | None:
    return store.read(_path(runner), SCHEMA, _Before, "Remove it. What the last job brought is then never pruned.")


def _path(runner: Runner) -> Path:
    return paths.runner_upkeep(runner.name) / "before-job.json"
