"""The runners' caches. In the home of an account that xpuci did not create, only what jobs added is xpuci's."""

import contextlib
import itertools
import os
import pwd
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import untrusted_files
from ..ownership import Claim, Ledger
from .runner import Runner

# By path.
LEDGER = Ledger("cache-entries")
_OWN_ACCOUNT = "xpuci runner"
_MAX_FOLDERS_READ = 400
_MAX_CLAIMS_FOR_A_JOB = 1000


@dataclass(frozen=True)
class Entry:
    path: Path
    # The cache that holds it, open.
    folder: int


def in_borrowed_home(runner: Runner) -> tuple[str, ...] | None:
    """The entries that need a claim before they may be removed. None in a home that xpuci made."""
    if _is_own(runner.account):
        return None
    with contextlib.ExitStack() as stack:
        return tuple(str(entry.path) for entry in _entries(runner.account, runner.settings.caches, stack))


def claim_added(runner: Runner, before: Iterable[str]) -> None:
    if added := sorted(set(in_borrowed_home(runner) or ()) - set(before))[:_MAX_CLAIMS_FOR_A_JOB]:
        LEDGER.claim(dict.fromkeys(added, Claim()))


def forget_gone() -> None:
    if gone := [path for path in LEDGER.read() if not os.path.lexists(path)]:
        LEDGER.release(gone)


def removable(runner: Runner, stack: contextlib.ExitStack) -> Iterator[Entry]:
    """Of every runner on the host."""
    claims = LEDGER.read()
    for user in sorted({seat.user for seat in runner.host.seats}):
        try:
            account = pwd.getpwnam(user)
        except KeyError:
            continue
        for entry in _entries(account, runner.settings.caches, stack):
            if _is_own(account) or str(entry.path) in claims:
                yield entry


def last_use(entry: Entry) -> float:
    newest = 0.0
    # Listing a folder or following a link moves its access time, so only that of a file tells of use.
    with contextlib.suppress(OSError):
        newest = os.lstat(entry.path.name, dir_fd=entry.folder).st_mtime
        for _, _, files, folder in itertools.islice(os.fwalk(entry.path.name, dir_fd=entry.folder), _MAX_FOLDERS_READ):
            for status in (os.lstat(file, dir_fd=folder) for file in files):
                newest = max(newest, status.st_mtime, status.st_atime if stat.S_ISREG(status.st_mode) else 0)
    return newest


def _is_own(account: pwd.struct_passwd) -> bool:
    return account.pw_gecos.split(",")[0] == _OWN_ACCOUNT


def _entries(account: pwd.struct_passwd, caches: Iterable[str], stack: contextlib.ExitStack) -> Iterator[Entry]:
    """A cache that is missing or behind a link has none."""
    home = Path(account.pw_dir)
    for cache in caches:
        try:
            folder = stack.enter_context(untrusted_files.opened(home))
            for part in Path(cache).parts:
                folder = stack.enter_context(untrusted_files.opened(part, folder))
        except OSError:
            continue
        yield from (Entry(home / cache / name, folder) for name in untrusted_files.names(folder))
