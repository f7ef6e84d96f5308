"""The controller's side of the lease: which run is asking, and for how long it holds the host."""

import contextlib
import os
import socket
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ansible import constants

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.provision.lease import Run
from .action import Action


class LeasingAction(Action):
    """For an action that changes the host."""

    _holder: Run | None = None

    @contextlib.contextmanager
    def leased(self) -> Iterator[None]:
        """A module that is run in the block stops as soon as this run has lost the host.

        Our playbooks hold the lease from start to end. In anyone else's, nothing of ours is sure to run after a
        failure, so each task takes the lease itself and gives it back, and that lifts the task's drain.
        """
        is_alone = "_xpuci_own_playbook" not in self.task_vars
        if is_alone:
            self.acquire()
        self._holder = None if self._task.check_mode else _this_run()
        try:
            yield
        finally:
            self._holder = None
            if is_alone:
                self.release()

    def module(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return super().module(name, (arguments | {"leased_to": asdict(self._holder)}) if self._holder else arguments)

    def acquire(self) -> None:
        if self._task.check_mode:
            return
        run = _this_run()
        request = {"held": True, "run": asdict(run)}
        other = self.module("lease", request)["other"]
        if other and (self.variables["xpuci_break_lease"] or _has_died(Run(**other["run"]), run)):
            other = self.module("lease", request | {"instead_of": other["run"]})["other"]
        if other:
            raise XpuciError(
                f"Another run has been changing this host since {time.ctime(other['since'])}: {Run(**other['run'])}. "
                "Wait for it. If it is gone, run again with `-e xpuci_break_lease=true`."
            )

    def release(self) -> None:
        if not self._task.check_mode:
            self.module("lease", {"held": False, "run": asdict(_this_run())})


def _this_run() -> Run:
    # Tasks run in children of ansible-playbook, which makes a scratch folder with a random name when it starts.
    return Run(socket.gethostname(), os.getppid(), Path(constants.DEFAULT_LOCAL_TMP).name)


def _has_died(other: Run, this: Run) -> bool:
    if other.controller != this.controller:
        return False
    try:
        os.kill(other.pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return other.pid == this.pid
