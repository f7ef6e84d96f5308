"""Runs ansible-playbook from the checkout, and reads its recap."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .errors import LabError
from .waiting import wait_for

TIMEOUT = 1800
_RECAP = re.compile(r"^(\S+) +: ok=(\d+) +changed=(\d+) +unreachable=(\d+) +failed=(\d+)", re.MULTILINE)
_TASK = re.compile(r"^(?:TASK|RUNNING HANDLER) \[(.*)\] \**$", re.MULTILINE)


@dataclass(frozen=True)
class Counts:
    ok: int
    changed: int
    unreachable: int
    failed: int


@dataclass(frozen=True, repr=False)
class Run:
    returncode: int
    output: str
    seconds: float

    def __repr__(self):
        return f"<exit {self.returncode}, changed {self.changed_tasks}, ending {self.output[-600:]!r}>"

    @property
    def text(self):
        """The output on one line, since Ansible folds long messages."""
        return " ".join(self.output.split())

    @property
    def recap(self):
        return {host: Counts(*map(int, counts)) for host, *counts in _RECAP.findall(self.output)}

    @property
    def changed(self):
        if not self.recap:
            raise LabError(f"the playbook printed no recap:\n{self.output}")
        return sum(counts.changed for counts in self.recap.values())

    @property
    def changed_tasks(self):
        _, *parts = _TASK.split(self.output)
        return [name for name, text in zip(parts[::2], parts[1::2], strict=True) if "\nchanged: " in text]


class Playbook:
    """A playbook that is running."""

    def __init__(self, arguments, environment, log, cwd):
        self._log, self._started = log, time.monotonic()
        with log.open("wb") as output:
            self._process = subprocess.Popen(
                ["ansible-playbook", *arguments],
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    @property
    def running(self):
        return self._process.poll() is None

    @property
    def memory(self):
        """Bytes that it and its workers use now. Shared pages count once."""
        total = 0
        for pid in _family(self._process.pid):
            with suppress(OSError, TypeError):
                total += int(re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1]) << 10
        return total

    def wait_for_output(self, text, timeout=TIMEOUT):
        wait_for(lambda: not self.running or text in self.output, lambda: f"{text!r} in:\n{self.output}", timeout)
        if text not in self.output:
            raise LabError(f"the playbook ended without printing {text!r}:\n{self.output}")

    def kill(self):
        """End it as a lost controller would: at once, with its workers, which are in sessions of their own."""
        if self.running:
            os.kill(self._process.pid, signal.SIGSTOP)
            for pid in _family(self._process.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            self._process.wait(timeout=60)

    def wait(self, check=True, timeout=TIMEOUT):
        try:
            self._process.wait(timeout)
        finally:
            self.kill()
        run = Run(self._process.returncode, self.output, time.monotonic() - self._started)
        if "WarningSummary(" in run.output:
            raise LabError(f"a warning was printed as a Python object; see {self._log}")
        if check and run.returncode:
            raise LabError(f"ansible-playbook exited with {run.returncode}; see {self._log}:\n{run.output[-6000:]}")
        return run


def environment(overrides):
    """This process's environment with `overrides` (None unsets), less the developer's own credentials and proxies."""
    foreign = re.compile(r"ANSIBLE_|MOLECULE_|GITHUB_|GH_|HF_TOKEN|RUNNER_|\w+_proxy$", re.IGNORECASE)
    inherited = {name: value for name, value in os.environ.items() if not foreign.match(name)}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    merged = {**inherited, "PATH": path, "PYTHONUNBUFFERED": "1", **overrides}
    return {name: str(value) for name, value in merged.items() if value is not None}


def _family(pid):
    children = []
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            children += (thread / "children").read_text().split()
    return [pid, *(descendant for child in children for descendant in _family(int(child)))]
