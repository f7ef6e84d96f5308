"""Stops a module whose run may no longer change the host, however long it has been waiting and for what.

A module outlives a controller that is interrupted, and the next run may have come and gone by the time it wakes up.
Python announces each write and each new program to an audit hook first, so no wait needs a check of its own.
"""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

_COMMAND = "subprocess.Popen"
_REMOVALS = frozenset({"os.remove", "os.rmdir", "shutil.rmtree"})
_CHANGES = _REMOVALS | {
    _COMMAND,
    *("os.rename", "os.mkdir", "os.link", "os.symlink", "os.chmod", "os.chown", "os.truncate", "os.setxattr"),
    *("os.kill", "os.killpg"),
}


class ReplacedError(Exception):
    """It is no XpuciError, so that nothing takes it for a failed step and starts to undo that."""


@dataclass
class _Fence:
    require: Callable[[], None]
    before_command: Callable[[], None]
    has_stopped: bool = False


_fences: list[_Fence] = []


@contextlib.contextmanager
def standing(require: Callable[[], None], before_command: Callable[[], None] = lambda: None) -> Iterator[None]:
    """In the block, `require` is called before every change. It raises ReplacedError, and changes nothing itself."""
    fence = _Fence(require, before_command)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        opens_to_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        # Python cannot remove a hook, so it has to fall silent after the block.
        if not (event in _CHANGES or opens_to_write) or not any(fence is it for it in _fences):
            return
        # On its way out, a module that was stopped may still delete its drafts, and must thaw what it has frozen.
        thaws = event == "os.kill" and arguments[1] == signal.SIGCONT
        if not (thaws or (fence.has_stopped and event in _REMOVALS)):
            check()
        if event == _COMMAND:
            fence.before_command()

    _fences.append(fence)
    sys.addaudithook(audit)
    try:
        check()
        yield
    finally:
        lift()


def check() -> None:
    """For a wait that may last hours, and would keep its locks from the next run. Outside a module it does nothing."""
    for fence in _fences:
        try:
            fence.require()
        except ReplacedError:
            fence.has_stopped = True
            raise


def lift() -> None:
    """For a module that is about to delete the lease itself."""
    _fences.clear()
