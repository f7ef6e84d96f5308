"""GitHub's Runner.Listener as a child process: what it is doing, and how to stop it without costing a job."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from typing import IO, cast

from .. import paths, processes
from ..errors import XpuciError
from ..render.text import one_line
from . import offers
from .listener_log import RAISE_VERSION, ListenerLog, Update
from .runner import Runner

# --once prints a deprecation warning, but the runner's source says that it stays.
_COMMAND = ("bin/Runner.Listener", "run", "--once", "--startuptype", "service")
UPDATE_EXITS = (3, 4)
# From 2.333.0, and only on request. Otherwise a retired version exits with 1, as for any fatal error.
_RETIRED_EXIT = 7
_ASK_FOR_RETIRED_EXIT = {"ACTIONS_RUNNER_RETURN_VERSION_DEPRECATED_EXIT_CODE": "1"}
_STOP_SECONDS = 45
_CONNECT_SECONDS = 20
_NO_ANSWER = "GitHub does not answer. Check the network and the proxy."


class Listener:
    def __init__(self, runner: Runner, mask: str | None) -> None:
        self.mask, account = mask, runner.account
        self._timings = paths.listener_timings(runner.name)
        self._timings.mkdir()
        os.chown(self._timings, account.pw_uid, account.pw_gid)
        try:
            self._process = subprocess.Popen(
                [runner.folder / _COMMAND[0], *_COMMAND[1:]],
                cwd=runner.folder,
                env=runner.environment(mask) | _ASK_FOR_RETIRED_EXIT | {"RUNNER_PERFLOG": str(self._timings)},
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
        self._output: int | None = cast("IO[bytes]", self._process.stdout).fileno()
        os.set_blocking(self._output, False)
        self._exited = os.pidfd_open(self._process.pid)
        self._partial = b""
        self._started = time.monotonic()
        self.said = ListenerLog()
        # At the last attempt to send it away.
        self.was_fetching = False
        self.download_was_stopped = False

    @property
    def age(self) -> float:
        return time.monotonic() - self._started

    @property
    def connection_trouble(self) -> str:
        """In an outage it tries for minutes before it says a word."""
        silent = not self.said.listened and self.age > _CONNECT_SECONDS
        return self.said.trouble or self.said.diagnosis or (_NO_ANSWER if silent else "")

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    @property
    def offer_was_withdrawn(self) -> bool:
        """From 2.336.0, an ephemeral listener whose job is gone before it is fetched exits with 0 and no word."""
        silent_exit = self.exit_code == 0 and self.said.job is None and not self.said.diagnosis
        return silent_exit and offers.was_offered_a_job(self._read_timings() or "")

    def worker(self) -> int | None:
        if self.said.job is None and not os.path.lexists(self._timings / "Worker.perf"):
            return None
        family = processes.descendants(self._process.pid)
        return next((pid for pid in family if processes.status(pid, "Name") == "Runner.Worker"), None)

    def follow(self, seconds: float, *others: int) -> list[int]:
        """Wait until it speaks or exits, or until one of `others` can be read. Return those that can."""
        own = [self._exited] if self._output is None else [self._exited, self._output]
        ready, _, _ = select.select([*own, *others], [], [], seconds)
        self._read()
        return [descriptor for descriptor in ready if descriptor in others]

    def dismiss(self, *, even_if_downloading: bool = False) -> bool:
        """Send it away unless a job has reached it or it is updating. Return whether it has gone."""
        with self._paused() as frozen:
            may_stop_download = even_if_downloading and self.said.update is Update.DOWNLOADING
            idle = frozen and self.said.job is None and (may_stop_download or not self.said.updating)
            self.was_fetching = idle and self._is_fetching()
            idle = idle and not self.was_fetching
            if idle:
                self.download_was_stopped = may_stop_download
                # It signs off from GitHub and exits. This would cancel a job.
                self._process.send_signal(signal.SIGINT)
        if idle:
            self._await_exit()
        else:
            # Let it get on with what it is fetching.
            self.follow(1)
        return idle

    def failure(self) -> str:
        code = self.exit_code or 0
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        retired = f"GitHub has retired this version of the runner. {RAISE_VERSION}" if code == _RETIRED_EXIT else ""
        return f"The listener {ending}. {self.said.diagnosis or retired or self.said.last_line}".strip()

    @contextlib.contextmanager
    def _paused(self) -> Iterator[bool]:
        """Yield whether the listener is frozen. While it is, it cannot stop being idle."""
        # Once it has been waited for, its id may be another process's.
        running = [self._process.pid] if self.exit_code is None else []
        with processes.frozen(running) as is_frozen:
            self._read()
            yield is_frozen and bool(running)

    def _await_exit(self) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        while self.exit_code is None and time.monotonic() < deadline:
            self.follow(1)

    def _is_fetching(self) -> bool:
        if not self.said.listened:
            return False
        return offers.is_fetching(self._read_timings(), offers.log_of(self._process.pid), time.time())

    def _read_timings(self) -> str | None:
        # It notes its own start there, so an empty file is one that it cannot write.
        return offers.tail(self._timings / "Runner.perf") or None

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
