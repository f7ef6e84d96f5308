"""A line on the terminal that says what long work is going on. Silent when standard error is not a terminal."""

import contextlib
import itertools
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator

from .text import one_line

_TICK_SECONDS = 0.2
_CLEAR_LINE = "\r\x1b[K"


@contextlib.contextmanager
def working(message: str) -> Iterator[Callable[[str], None]]:
    """Show `message` with a clock, and yield a function that replaces the message."""
    finished = threading.Event()
    started = time.monotonic()

    def update(text: str) -> None:
        nonlocal message
        message = text

    def spin() -> None:
        frames = itertools.cycle("|/-\\")
        while not finished.wait(_TICK_SECONDS):
            line = f"{next(frames)} {one_line(message)} ({time.monotonic() - started:.0f} s)"
            print(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield update
        return
    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield update
    finally:
        finished.set()
        spinner.join()
