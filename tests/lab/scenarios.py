"""Runs molecule scenarios side by side, and prints each one's output when it ends."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from .cache import CHECKOUT

# Longest first. A scenario spends about a third of its time waiting, so three share two cores well.
ORDER = [
    "lifecycle",
    "upgrade",
    "default",
    "routes",
    "registration",
    "faults",
    "intel_driver",
    "in_use",
    "userland",
    "workflows",
    "install",
]
# These run only by name: emulated, a machine takes longer than all the others together.
NIGHTLY = ["machine"]
AT_ONCE = min(len(os.sched_getaffinity(0)) + 1, 4)
TIMEOUT = 3 * 3600


def run(name, live):
    started = time.monotonic()
    print(f"molecule: {name} started", flush=True)
    capture = {} if live else {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["molecule", "test", "--scenario-name", name]
    done = subprocess.run(
        command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, text=True, timeout=TIMEOUT, check=False, **capture
    )
    output = re.sub(r"\x1b\[[0-9;]*m", "", done.stdout or "")
    tests = "\n".join(re.findall(r"^.*(?:::test_.* PASSED| passed in ).*$", output, re.MULTILINE))
    verdict = f"molecule: {name} {'FAILED' if done.returncode else 'passed'} in {time.monotonic() - started:.0f} s"
    print(f"{output if done.returncode else tests}\n{verdict}", flush=True)
    return done.returncode, "\n".join([verdict, *cause(output)]) if done.returncode else verdict


def cause(output):
    """The first lines that say what failed. They stand again at the very end, since a long log is often cut."""
    unwrapped = re.sub(r"\n *│   (?=\S)", " ", output)
    telling = re.findall(r"│ +((?:> |E +\S|\S+\.py:\d+: |fatal: |msg: ).*)", unwrapped)
    return [f"    {line[:200]}" for line in telling[:12]]


def known():
    return sorted(path.parent.name for path in CHECKOUT.glob("molecule/*/molecule.yml"))


def usual():
    return [*ORDER, *(name for name in known() if name not in ORDER + NIGHTLY)]


def main(names):
    if unknown := set(names) - set(known()):
        sys.exit(f"There is no scenario {', '.join(unknown)}. There are: {', '.join(known())}.")
    names = names or usual()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        results = list(pool.map(lambda name: run(name, live=len(names) == 1), names))
    print("\n".join(verdict for _, verdict in results))
    sys.exit(any(status for status, _ in results))


if __name__ == "__main__":
    main(sys.argv[1:])
