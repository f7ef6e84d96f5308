"""Keeps a job that was not admitted from its steps, also when the job-started hook cannot.

To the worker the hook is one step among others. If it is empty the job runs, and if it cannot start, steps under
`if: always()` do. So the hook is rehearsed before any job can come, and the worker is watched until admission.
"""

from __future__ import annotations

import contextlib
import os
import re
import signal
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .. import paths, process, processes, untrusted_files
from ..errors import XpuciError
from ..system_log import log
from . import hook
from .listener import Listener
from .listener_log import TIME
from .runner import Runner

NOT_ADMITTED = (
    "A job was not admitted, and its job-started hook did not stop it. "
    "The step 'Set up runner' in the job's log says why."
)
_REHEARSAL_SECONDS = 120
_IDLE_POLL_SECONDS = 0.1
# The worker takes some tens of milliseconds from the end of one step to the start of the next.
_WORKER_POLL_SECONDS = 0.003
_LOG_LINE = re.compile(rf"\[{TIME} INFO (\w+)\] (.*)")


def rehearse(runner: Runner) -> str:
    """Start the hook as the worker would, and raise unless it reaches the tool. Return the script's stamp."""
    before = stamp(paths.JOB_STARTED_HOOK)
    outcome = process.run(
        ["bash", "-e", paths.JOB_STARTED_HOOK],
        timeout=_REHEARSAL_SECONDS,
        env=runner.environment(None) | {hook.REHEARSAL: "1"},
        user=runner.seat.user,
    )
    if not (outcome.ok and hook.REHEARSED in outcome.stdout):
        found = outcome.tail(2) or ("it timed out" if outcome.timed_out else "it ends without asking xpuci")
        raise XpuciError(
            f"The hook {paths.JOB_STARTED_HOOK} could not keep a job out: {found}. Rerun site.yml to repair it."
        )
    return before


@dataclass
class WorkerLog:
    """Follows the worker's log to the end of the hook's step."""

    # From here on the worker answers SIGTERM by skipping every step and reporting the job as failed.
    has_job: bool = False
    # GitHub's debugger stops before the hook, and runs its user's commands there.
    has_debugger: bool = False
    # The hook has ended, and the worker is going on to the job's own steps.
    is_past_hook: bool = False
    _in_hook: bool = False
    _partial: bytes = b""

    def add(self, data: bytes) -> None:
        *lines, self._partial = (self._partial + data).split(b"\n")
        for line in lines:
            if found := _LOG_LINE.match(line.decode(errors="replace")):
                self._follow(found[1], found[2])

    def _follow(self, source: str, text: str) -> None:
        if source == "Worker" and text.startswith("Listening for cancel message"):
            self.has_job = True
        elif source == "JobExtension" and text.startswith("Debugger enabled"):
            self.has_debugger = True
        elif source == "StepsRunner" and text == "Processing step: DisplayName='Set up runner'":
            self._in_hook = True
        elif source == "HostContext" and text.startswith("Runner will be shutdown"):
            # The hook has refused the job in good order. The worker now skips every step, and reports why.
            self._in_hook = False
        elif source == "StepsRunner" and text.startswith("Step result:"):
            self.is_past_hook |= self._in_hook


class HookWatch:
    """It has a thread of its own, because the supervisor may be in a check or waiting for a lock when a job comes."""

    def __init__(self, runner: Runner, listener: Listener, rehearsed: str) -> None:
        self._runner, self._listener, self._stamp = runner, listener, rehearsed
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        # Why this listener may run no job.
        self.trouble = ""
        self.ended_a_job = False

    def __enter__(self) -> HookWatch:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stand_down()
        self._thread.join()

    def stand_down(self) -> None:
        self._over.set()

    def _watch(self) -> None:
        while not self._over.wait(_IDLE_POLL_SECONDS):
            self._rehearse_if_changed()
            if (worker := self._listener.worker()) is not None:
                self._follow(worker)

    def _rehearse_if_changed(self) -> None:
        if not self.trouble and stamp(paths.JOB_STARTED_HOOK) != self._stamp:
            try:
                self._stamp = rehearse(self._runner)
            except (XpuciError, OSError) as error:
                self.trouble = str(error)

    def _follow(self, worker: int) -> None:
        """Return once the job is admitted or over, or while the worker has no log yet."""
        seen, policy = WorkerLog(), self._runner.settings.policy
        # GitHub turns the debugger on for a re-run, not at a fork's request, and the hook still refuses a fork's steps.
        refuses_debugger = policy is not None and not policy.admits_every_job
        for data in self._log_of(worker):
            seen.add(data)
            if seen.is_past_hook:
                self._kill(worker)
                return
            if seen.has_debugger and refuses_debugger:
                refuses_debugger = False
                log("Refused a job: its debugger could run commands before the admission policy is applied.")
                processes.end([worker], signal.SIGTERM, patience=0)
            if seen.has_job and self.trouble and not self.ended_a_job:
                self.ended_a_job = True
                processes.end([worker], signal.SIGTERM, patience=0)

    def _log_of(self, worker: int) -> Iterator[bytes]:
        if (path := processes.open_file(worker, "_diag/Worker_*.log")) is None:
            return
        with contextlib.suppress(OSError), untrusted_files.opened(path, flags=untrusted_files.FILE) as file:
            while not self._over.is_set():
                if data := os.read(file, 1 << 16):
                    yield data
                else:
                    self._over.wait(_WORKER_POLL_SECONDS)

    def _kill(self, worker: int) -> None:
        """No gentle signal will do: a step that has begun would be given ten seconds."""
        self.ended_a_job, self.trouble = True, self.trouble or NOT_ADMITTED
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGSTOP)
        processes.end([*processes.descendants(worker), worker], signal.SIGKILL, patience=1)


def stamp(file: Path) -> str:
    """It changes with the file's content, mode and owner."""
    try:
        status = file.stat()
    except OSError as error:
        return str(error)
    return f"{status.st_ino}:{status.st_ctime_ns}:{status.st_size}"
