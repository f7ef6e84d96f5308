"""Whether a job is on its way to a listener. It prints nothing until it has fetched one, but its files tell."""

import contextlib
import os
import re
import time
from pathlib import Path

from .. import processes, untrusted_files
from .listener_log import TIME

# Fetching a job is tried five times, each for up to 100 s and up to 15 s apart.
_LONGEST_FETCH_SECONDS = 600
# For an offer that has probably ended: long enough for five tries that fail at once.
_DOUBT_SECONDS = 90

_OFFERED = re.compile(r"^MessageReceived_\w*JobRequest:(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)", re.MULTILINE)
_DROPPED = re.compile(
    rf"^\[({TIME}) .*(?:Skipping message Job|Caught exception from acquiring job|Skip message deletion for job)",
    re.MULTILINE,
)
# A listener loads its credentials when it starts to fetch a job, and also when it opens a session.
_FETCH_STARTED = re.compile(rf"^\[({TIME}) INFO ConfigurationStore\] HasCredentials", re.MULTILINE)
_SESSION_NEWS = re.compile(r"Listening for Jobs|Runner connect error|session for this runner already exists")
_RECEIVED = re.compile(rf"^\[({TIME}) INFO JobDispatcher\] Job request .* job (\S+) received", re.MULTILINE)
_LOGGED = re.compile(rf"^\[({TIME}) ", re.MULTILINE)
_TAIL_BYTES = 1 << 18


def was_offered_a_job(timings: str) -> bool:
    return bool(_OFFERED.search(timings))


def is_fetching(timings: str | None, log: str | None, now: float) -> bool:
    """The timing file notes each offer on arrival, and the log each that came to nothing. None is an unread file."""
    if timings is None:
        # An idle listener logs next to nothing, and one that fetches a job does.
        return _latest(_LOGGED, log or "") > _moment(now - _DOUBT_SECONDS)
    offered, dropped = _latest(_OFFERED, timings), _latest(_DROPPED, log or "")
    if offered < dropped:
        return False
    # A drop within the offer's own second may be that of an earlier offer. Waiting costs less than a job does.
    return offered > _moment(now - (_DOUBT_SECONDS if offered == dropped else _LONGEST_FETCH_SECONDS))


def log_shows_job(log: str, now: float) -> bool:
    """For a listener that xpuci did not start, and that so has no timing file. A long job shows only by its worker."""
    earliest = _moment(now - _LONGEST_FETCH_SECONDS)
    since_last_fetch = log[max((found.start() for found in _FETCH_STARTED.finditer(log)), default=len(log)) :]
    has_ended = any(sign.search(since_last_fetch) for sign in (_RECEIVED, _DROPPED, _SESSION_NEWS))
    if _latest(_FETCH_STARTED, since_last_fetch) > earliest and not has_ended:
        return True
    received = [job for moment, job in _RECEIVED.findall(log) if _comparable(moment) > earliest]
    return any(f"Stop renew job request for job {job}" not in log for job in received)


def _latest(pattern: re.Pattern[str], text: str) -> str:
    return _comparable(max(pattern.findall(text), default=""))


def _comparable(moment: str) -> str:
    return moment.replace(" ", "T").removesuffix("Z")


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def log_of(listener: int) -> str | None:
    """The end of the log that this process writes, if that can be read."""
    path = processes.open_file(listener, "_diag/Runner_*.log")
    return tail(path) if path else None


def tail(path: Path) -> str | None:
    with contextlib.suppress(OSError), untrusted_files.opened(path, flags=untrusted_files.FILE) as file:
        start = max(os.fstat(file).st_size - _TAIL_BYTES, 0)
        return os.pread(file, _TAIL_BYTES, start).decode(errors="replace")
    return None
