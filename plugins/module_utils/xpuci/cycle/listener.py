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
from pathlib import Path

from ..errors import XpuciError
from ..render.text import one_line
from . import layout, processes, tree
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
_OFFERED = re.compile(r"^MessageReceived_\w*JobRequest:(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)", re.MULTILINE)
_DROPPED = re.compile(rf"^\[({_TIME}) .*(?:Skipping message Job|Caught exception from acquiring job)", re.MULTILINE)
_REGISTER_AGAIN = "Rerun site.yml with a credential to register it again."
_REMEDIES = {
    "is deprecated and cannot receive messages": "Raise actions_runner_version and rerun site.yml.",
    "registration has been deleted": _REGISTER_AGAIN,
    "no longer exists on the server": _REGISTER_AGAIN,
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
    # GitHub no longer knows this runner.
    rejected: bool = False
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
                self.rejected |= remedy == _REGISTER_AGAIN
            if text.startswith("Runner connect error"):
                self.trouble = self.diagnosis or self.last_line


class Listener:
    def __init__(self, runner: Runner, mask: str | None) -> None:
        self.mask, account = mask, runner.account
        self._timings = layout.timings(runner.name)
        self._timings.mkdir()
        os.chown(self._timings, account.pw_uid, account.pw_gid)
        try:
            self._process = subprocess.Popen(
                [runner.folder / _COMMAND[0], *_COMMAND[1:]],
                cwd=runner.folder,
                env=runner.environment(mask) | {"RUNNER_PERFLOG": str(self._timings)},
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
        log = ""
        for link in (processes.PROC / str(self._process.pid) / "fd").iterdir():
            with contextlib.suppress(OSError):
                log = _tail(link.readlink()) if link.readlink().match("_diag/Runner_*.log") else log
        return is_fetching(_tail(self._timings / "Runner.perf"), log, time.time())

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


def is_fetching(timings: str, log: str, now: float) -> bool:
    """The listener prints nothing until it has fetched a job, but its timing file notes each offer on arrival."""
    offered = max(_OFFERED.findall(timings), default="")
    dropped = max(_DROPPED.findall(log), default="").replace(" ", "T").removesuffix("Z")
    oldest = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now - _FETCH_SECONDS))
    # An offer that was dropped within its own second counts as open: waiting costs less than a job does.
    return bool(offered > oldest and offered >= dropped)


def _tail(path: Path) -> str:
    with contextlib.suppress(OSError), tree.opened(path, flags=tree.FILE) as file:
        return os.pread(file, _LOG_TAIL_BYTES, max(os.fstat(file).st_size - _LOG_TAIL_BYTES, 0)).decode(
            errors="replace"
        )
    return ""
