"""GitHub's Runner.Listener as a child process: what it is doing, and how to stop it without costing a job."""

import contextlib
import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..errors import XpuciError
from ..render.text import one_line
from . import processes
from .runner import Runner

# --once prints a deprecation warning, but the runner's source says that it stays.
_COMMAND = ("bin/Runner.Listener", "run", "--once", "--startuptype", "service")
UPDATE_EXITS = (3, 4)
_STOP_SECONDS = 45
_CONNECT_SECONDS = 20
_NO_ANSWER = "GitHub does not answer. Check the network and the proxy."
# Fetching a job is tried five times, up to 15 s apart.
_FETCH_SECONDS = 90
_LOG_TAIL_BYTES = 1 << 18

_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\dZ"
_RECEIVED = re.compile(rf"^\[({_TIME}) INFO \w*MessageListener\] Message '\d+' received", re.MULTILINE)
_DROPPED = re.compile(r"Skipping message Job|Caught exception from acquiring job")
_REMEDIES = {
    "is deprecated and cannot receive messages": "Raise actions_runner_version and rerun site.yml.",
    "registration has been deleted": "Rerun site.yml with a credential to register it again.",
    "no longer exists on the server": "Rerun site.yml with a credential to register it again.",
    "ot configured": "Rerun site.yml with a credential to register it.",
    "session for this runner already exists": "GitHub drops a dead session in minutes; else look for a second copy.",
    "clock may be out of sync": "Set the host's clock.",
}


@dataclass
class Transcript:
    """What the listener's output has said so far."""

    listened: bool = False
    # Why it cannot reach GitHub at the moment.
    trouble: str = ""
    updating: bool = False
    restarting: bool = False
    job: str | None = None
    result: str | None = None
    diagnosis: str = ""
    last_line: str = ""

    def add(self, line: str) -> None:
        stamped = re.match(rf"{_TIME}: (.*)", line)
        text = stamped[1] if stamped else line
        if self.job is not None:
            # The job's author chose its name, so from here on nothing but the result is read.
            if ended := re.search(r" completed with result: (\w+)$", text):
                self.result = ended[1].lower()
        elif stamped and text.startswith("Running job:"):
            self.job = text.removeprefix("Running job:").strip()[:200]
        elif text.startswith(("Listening for Jobs", "Runner reconnected")):
            self.listened |= text.startswith("Listening")
            self.trouble = self.diagnosis = ""
        elif text.startswith(("Runner update", "Runner will exit shortly for update")):
            self.restarting |= text.startswith("Runner will exit")
            self.updating = self.restarting or text.startswith("Runner update in progress")
        elif text:
            self.last_line = text[:300]
            remedy = next((remedy for sign, remedy in _REMEDIES.items() if sign in text), None)
            if remedy:
                self.diagnosis = f"{self.last_line} {remedy}"
            if text.startswith("Runner connect error"):
                self.trouble = self.diagnosis or self.last_line


class Listener:
    def __init__(self, runner: Runner, environment: dict[str, str]) -> None:
        account = runner.account
        try:
            self._process = subprocess.Popen(
                [runner.folder / _COMMAND[0], *_COMMAND[1:]],
                cwd=runner.folder,
                env=environment,
                user=account.pw_uid,
                group=account.pw_gid,
                extra_groups=os.getgrouplist(account.pw_name, account.pw_gid),
                umask=0o022,
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise XpuciError(f"The listener cannot be started: {error}. Rerun site.yml to repair it.") from error
        assert self._process.stdout is not None
        self._output: int | None = self._process.stdout.fileno()
        os.set_blocking(self._output, False)
        self._exited = os.pidfd_open(self._process.pid)
        self._partial = b""
        self._started = time.monotonic()
        self.said = Transcript()

    @property
    def connection_trouble(self) -> str:
        """In an outage it tries for minutes before it says a word."""
        silent = not self.said.listened and time.monotonic() - self._started > _CONNECT_SECONDS
        return self.said.trouble or self.said.diagnosis or (_NO_ANSWER if silent else "")

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def follow(self, seconds: float, *others: int) -> list[int]:
        """Wait until it speaks or exits, or until one of `others` can be read. Return those that can."""
        own = [self._exited] if self._output is None else [self._exited, self._output]
        ready, _, _ = select.select([*own, *others], [], [], seconds)
        self._read()
        return [descriptor for descriptor in ready if descriptor in others]

    @contextlib.contextmanager
    def paused(self) -> Iterator[bool]:
        """Freeze the listener and yield whether it is idle. While it is frozen, it cannot stop being idle."""
        self._process.send_signal(signal.SIGSTOP)
        try:
            deadline = time.monotonic() + 5
            while not (frozen := self._is_frozen()) and self.exit_code is None and time.monotonic() < deadline:
                time.sleep(0.002)
            self._read()
            yield frozen and self.said.job is None and not self.said.updating and not self._is_fetching()
        finally:
            self._process.send_signal(signal.SIGCONT)

    def interrupt(self) -> None:
        """Ask it to sign off from GitHub and exit. This cancels a job."""
        self._process.send_signal(signal.SIGINT)

    def await_exit(self) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        while self.exit_code is None and time.monotonic() < deadline:
            self.follow(1)

    def failure(self) -> str:
        code = self.exit_code or 0
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        return f"The listener {ending}. {self.said.diagnosis or self.said.last_line}".strip()

    def _is_frozen(self) -> bool:
        return processes.status(self._process.pid, "State").startswith("T")

    def _is_fetching(self) -> bool:
        for link in (processes.PROC / str(self._process.pid) / "fd").iterdir():
            with contextlib.suppress(OSError):
                if link.readlink().match("_diag/Runner_*.log") and link.is_file():
                    return is_fetching(_tail(link), time.time())
        return False

    def _read(self) -> None:
        while self._output is not None:
            try:
                data = os.read(self._output, 1 << 16)
            except BlockingIOError:
                return
            if not data:
                self._output = None
            *lines, partial = (self._partial + data).split(b"\n")
            self._partial = partial[: 1 << 16]
            for line in lines:
                if text := one_line(line.decode(errors="replace")):
                    print(text, flush=True)
                    self.said.add(text)


def is_fetching(log: str, now: float) -> bool:
    """The listener prints nothing until it has fetched a job, but its own log notes each offer on arrival."""
    offers = list(_RECEIVED.finditer(log))
    if not offers or _DROPPED.search(log, offers[-1].end()):
        return False
    try:
        return abs(now - datetime.strptime(offers[-1][1], "%Y-%m-%d %H:%M:%S%z").timestamp()) < _FETCH_SECONDS
    except ValueError:
        return False


def _tail(path: Path) -> str:
    with path.open("rb") as stream:
        stream.seek(max(os.fstat(stream.fileno()).st_size - _LOG_TAIL_BYTES, 0))
        return stream.read(_LOG_TAIL_BYTES).decode(errors="replace")
