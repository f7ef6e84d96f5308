"""Waits for conditions, so that no test needs a fixed sleep."""

import time

LONGEST_PAUSE = 1.0


def wait_for(condition, what, timeout=300, pause=0.1):
    """Return the first true value of `condition()`. `what` may be a function, called only if time runs out."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s in vain for {what() if callable(what) else what}")
        time.sleep(pause)
        pause = min(pause * 1.5, LONGEST_PAUSE)
    return value
