"""Keeps systemd from killing a runner that was told to stop, for as long as it has a job and no longer.

systemd forgets an extension of the stop timeout when it is reloaded or re-executed, and then counts TimeoutStopSec,
freshly read from the unit's files, from the moment of the stop. So each extension is also written to a drop-in.
TimeoutStopSec=infinity would not do: it also applies to a stuck supervisor, and to a process that cannot be killed.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from pathlib import Path

from .. import paths, store
from ..system_log import log
from ..systemd import notify
from . import state
from .state import Phase

RUNTIME_UNITS = paths.ROOT / "run/systemd/system"
# systemd reads drop-ins in the order of their names, and the last setting counts.
_DROP_IN = "zz-xpuci-job.conf"
_GRACE_SECONDS = 90
_RENEW_SECONDS = 2
# GitHub ends a job on a self-hosted runner after five days.
_LONGEST_JOB_SECONDS = 5 * 24 * 3600


class StopTimeout:
    """Enter it before the supervisor reports its first phase."""

    def __init__(self, name: str, has_job: Callable[[], bool]) -> None:
        self._name, self._has_job = name, has_job
        self._leaving = threading.Event()
        # A job's check, its wait for a lock or its clean-up may each keep the main thread for longer than the timeout.
        self._thread = threading.Thread(target=self._extend, daemon=True)

    def __enter__(self) -> "StopTimeout":
        with contextlib.suppress(OSError):
            _drop_in(self._name).unlink(missing_ok=True)
            _sign(self._name).touch()
        return self

    def __exit__(self, *_: object) -> None:
        self._leaving.set()
        if self._thread.is_alive():
            self._thread.join(_RENEW_SECONDS)
        _drop_in(self._name).unlink(missing_ok=True)

    def hold_off(self) -> None:
        """Call this when the stop arrives."""
        if self._thread.ident is None:
            self._thread.start()

    def _extend(self) -> None:
        stopped_at = time.monotonic()
        while not self._leaving.is_set():
            if self._has_job():
                # Either may fail, on a full /run or while systemd re-executes, and the other must still be tried.
                try:
                    _write_drop_in(self._name, int(time.monotonic() - stopped_at) + _GRACE_SECONDS)
                except OSError as error:
                    log(f"A reload of systemd would now end the job: {error}")
                with contextlib.suppress(OSError):
                    notify(f"EXTEND_TIMEOUT_USEC={_GRACE_SECONDS * 1_000_000}")
            self._leaving.wait(_RENEW_SECONDS)


def cover_older_supervisors() -> None:
    """Call this before anything that may reload systemd. A supervisor of release 0.1.0 writes no drop-in itself."""
    for name in state.live_runners():
        if _sign(name).exists() or _drop_in(name).exists():
            continue
        now = state.read(name)
        if now and now.phase in (Phase.BUSY, Phase.CLEANING, Phase.UPDATING):
            _write_drop_in(name, _LONGEST_JOB_SECONDS)


def is_extended(unit: str) -> bool:
    """Its drop-in is there for a reload that may come, and calls for none."""
    return (RUNTIME_UNITS / f"{unit}.d" / _DROP_IN).exists()


def _write_drop_in(name: str, seconds: int) -> None:
    text = f"""\
# Written by xpuci, so that a stop waits for the job even if systemd is reloaded.
[Service]
TimeoutStopSec={seconds}
# Once systemd has read this file, only another reload brings the usual timeout back.
ExecStopPost=-/bin/sh -c 'rm -f "$$0" && systemctl daemon-reload' {RUNTIME_UNITS}/%n.d/{_drop_in(name).name}
"""
    store.write_atomically(_drop_in(name), text.encode())


def _drop_in(name: str) -> Path:
    return RUNTIME_UNITS / f"{paths.runner_unit(name)}.d" / _DROP_IN


def _sign(name: str) -> Path:
    return paths.LIVE_RUNNERS / name / "extends-its-stop"
