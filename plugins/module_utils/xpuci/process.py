"""The one way to run a program: with a time limit that holds even if the program cannot be killed."""

import contextlib
import errno
import os
import pwd
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypedDict

from .errors import CannotTellError, XpuciError

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
MAX_OUTPUT_BYTES = 16 << 20
NOT_STARTED = 127
# A start that fails with one of these says nothing about the program.
SHORTAGES = (errno.EAGAIN, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
_LAST_LOOK_SECONDS = 0.2
_KILL_GRACE_SECONDS = 2
_MFD_CLOEXEC = 1


@dataclass(frozen=True)
class Result:
    # None after a timeout; negative when a signal ended the program.
    returncode: int | None
    stdout: str
    stderr: str
    # It outlived SIGKILL, as a process stuck in a GPU driver does.
    unkillable: bool = False
    # The errno, if the program never started.
    start_error: int | None = None

    @property
    def ok(self) -> bool:
        return self.returncode == 0

    @property
    def timed_out(self) -> bool:
        return self.returncode is None

    def tail(self, lines: int = 12) -> str:
        return "\n".join(f"{self.stdout}\n{self.stderr}".strip().splitlines()[-lines:])


class _Identity(TypedDict, total=False):
    """Arguments for Popen. With none, the program runs as this process's user."""

    user: int
    group: int
    extra_groups: list[int]


def run(
    argv: Sequence[str | Path],
    *,
    timeout: float,
    env: Mapping[str, str] | None = None,
    user: str | None = None,
    cwd: Path | None = None,
    stdin: bytes = b"",
    stop: threading.Event | None = None,
) -> Result:
    """Run `argv` in its own process group; as `user`, with that user's groups, if one is given.

    `stop` ends its time early. It is for a thread, which Ctrl-C does not reach.
    """
    # Files, not pipes: a stuck grandchild would hold a pipe open for ever.
    with _file_in_memory() as given, _file_in_memory() as out, _file_in_memory() as err:
        given.write(stdin)
        given.seek(0)
        try:
            child = subprocess.Popen(
                argv, stdin=given, stdout=out, stderr=err, env=env, cwd=cwd, start_new_session=True, **_identity(user)
            )
        except OSError as error:
            return Result(NOT_STARTED, "", str(error), start_error=error.errno)
        # Popen.wait(timeout) polls, which adds up to 50 ms to every call.
        waiter = threading.Thread(target=child.wait, daemon=True)
        try:
            waiter.start()
        except RuntimeError as error:
            # The host has no room for one more thread, and nothing could keep the program to its time.
            _kill(child)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_KILL_GRACE_SECONDS)
            return Result(NOT_STARTED, "", str(error), start_error=errno.EAGAIN)
        try:
            deadline = time.monotonic() + timeout
            while stop and waiter.is_alive() and not stop.is_set() and time.monotonic() < deadline:
                waiter.join(0.05)
            if not stop:
                waiter.join(timeout)
            # If it is this process that was held up, the program has ended long ago, and the waiter is about to say so.
            waiter.join(_LAST_LOOK_SECONDS)
        finally:
            returncode = child.returncode
            if returncode is None:
                _kill(child)
                waiter.join(_KILL_GRACE_SECONDS)
        return Result(returncode, _text(out), _text(err), unkillable=waiter.is_alive())


def output(
    argv: Sequence[str | Path],
    *,
    timeout: float,
    env: Mapping[str, str] | None = None,
    user: str | None = None,
    cwd: Path | None = None,
    stdin: bytes = b"",
) -> str:
    """Return what a program that must succeed prints."""
    outcome = run(argv, timeout=timeout, env=env, user=user, cwd=cwd, stdin=stdin)
    if not outcome.ok:
        ending = f"did not finish in {timeout:g} s" if outcome.timed_out else f"exited with {outcome.returncode}"
        raise XpuciError(f"`{' '.join(map(str, argv))}` {ending}:\n{outcome.tail()}")
    return outcome.stdout


def _file_in_memory() -> IO[bytes]:
    """On a full /tmp, a program's words would be lost. The Python of conda and uv has no os.memfd_create."""
    # The hook before each job runs no program, and starts sooner without this.
    import ctypes

    if (descriptor := ctypes.CDLL(None, use_errno=True).memfd_create(b"xpuci", _MFD_CLOEXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return os.fdopen(descriptor, "w+b")


def _kill(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _identity(user: str | None) -> _Identity:
    if user is None:
        return {}
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        raise CannotTellError(f"The user {user} does not exist. Rerun site.yml to create it.") from None
    if account.pw_uid == os.geteuid():
        return {}
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": os.getgrouplist(user, account.pw_gid)}


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read(MAX_OUTPUT_BYTES).decode(errors="replace")
