"""Where the kernel log comes from: the running kernel on a live host, and a file in a captured tree."""

from __future__ import annotations

import contextlib
import io
import os
import re
from typing import BinaryIO

from ... import process
from ...hardware.files import open_regular
from ..host_reader import Tree
from .log import KernelLog, parse

CAPTURED_LOG = "var/log/kern.log"
_OTHER_CAPTURED_LOGS = ("var/log/syslog", "var/log/messages", "var/log/dmesg")
_JOURNAL = ("journalctl", "--dmesg", "--quiet", "--reverse", "--lines=50000", "--output=short-monotonic")
_RECORD_HEADER = re.compile(rb"^[0-9]+,[0-9]+,([0-9]+),[^;\n]*;", re.MULTILINE)
_RING = "/dev/kmsg"
_MAX_RING_BYTES = 64 << 20


def read(tree: Tree, uptime: float | None) -> KernelLog | None:
    """Return None if there is no log, or this user may not read it."""
    with contextlib.ExitStack() as opened:
        streams: list[BinaryIO] = []
        if not tree.live:
            for path in _captured_files(tree):
                with contextlib.suppress(OSError):
                    streams.append(opened.enter_context(open_regular(tree.locate(path))))
        elif text := _journal() or _ring_buffer():
            streams.append(io.BytesIO(text))
        if not streams:
            return None
        log = parse(streams, uptime)
    tree.files[CAPTURED_LOG] = log.excerpt()
    if not log.readable:
        tree.garbled.add(CAPTURED_LOG)
    return log if log.readable else None


def _captured_files(tree: Tree) -> list[str]:
    """The first log that is not empty, after the file that it was last rotated into."""
    for path in (CAPTURED_LOG, *_OTHER_CAPTURED_LOGS):
        if files := [name for name in (f"{path}.1", path) if _size(tree, name)]:
            return files
    return []


def _size(tree: Tree, path: str) -> int:
    try:
        return tree.locate(path).stat().st_size
    except OSError:
        return 0


def _journal() -> bytes:
    """The journal remembers more of this boot than the kernel's ring, which container start-ups soon fill."""
    outcome = process.run(_JOURNAL, timeout=20, env={"PATH": process.SYSTEM_PATH})
    return "\n".join(reversed(outcome.stdout.splitlines())).encode() if outcome.ok else b""


def _ring_buffer() -> bytes:
    """Read /dev/kmsg, and give its records the form that dmesg prints."""
    records = bytearray()
    try:
        with os.fdopen(os.open(_RING, os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as ring:
            while len(records) < _MAX_RING_BYTES and (record := _next_record(ring)):
                records += record
    except OSError:
        # The newest records matter most, so the start of a log is no log.
        return b""
    return _RECORD_HEADER.sub(lambda match: b"[%12.6f] " % (int(match[1]) / 1e6), bytes(records))


def _next_record(ring: BinaryIO) -> bytes | None:
    while True:
        # EPIPE only says that the kernel has overwritten a record. The next read gives the oldest that is left.
        with contextlib.suppress(BrokenPipeError):
            return ring.read(8192)
