"""Running a program within its time."""

import subprocess
import sys

from lab.cache import CHECKOUT

HELD_UP = """
import os
from plugins.module_utils.xpuci import process
script = f"sleep 0.1; kill -STOP {os.getpid()}; (sleep 0.6; kill -CONT {os.getpid()}) &"
print(process.run(["sh", "-c", script], timeout=0.4).returncode)
"""


def test_a_program_that_ended_while_its_caller_was_held_up_has_not_timed_out():
    """The caller's two threads wake together, in either order, so one try would often pass by luck."""
    callers = [
        subprocess.Popen([sys.executable, "-c", HELD_UP], cwd=CHECKOUT, stdout=subprocess.PIPE) for _ in range(8)
    ]
    assert {caller.communicate(timeout=60)[0] for caller in callers} == {b"0\n"}
