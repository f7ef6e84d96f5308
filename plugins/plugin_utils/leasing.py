"""The controller's side of the lease: which run is asking, and for how long it holds the host."""

import contextlib
import os
import socket
import time
from collections.abc import Iterator

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.spec.lease import LeaseAnswer, Run
from ..module_utils.xpuci.spec.orders import ReleaseLease, TakeLease
from .action import Action
from .memory import scratch_folder


class LeasingAction(Action):
    """For an action that changes the host."""

    @contextlib.contextmanager
    def leased(self) -> Iterator[None]:
        """An order that is given in the block stops as soon as this run has lost the host.

        Our playbooks hold the lease to their end. In anyone else's, nothing of ours is sure to run after a failure, so
        each task takes the lease itself and gives it back, and that lifts the task's drain.
        """
        if self.check_mode:
            yield
            return
        if not self.memory.notes.holds_lease:
            self.take_lease()
        self._leased_to = _this_run()
        try:
            yield
        finally:
            self._leased_to = None
            if self.is_alone:
                self.release_lease()

    def take_lease(self, tool: str = "") -> int | None:
        """Return the host's `turn` just before."""
        run = _this_run()
        answer = self.ask(TakeLease(run, tool=tool), LeaseAnswer)
        if answer.other and (self.settings.run.break_lease or _has_died(answer.other.run, run)):
            answer = self.ask(TakeLease(run, answer.other.run, tool), LeaseAnswer)
        if other := answer.other:
            raise XpuciError(
                f"Another run has been changing this host since {time.ctime(other.since)}: {other.run}. "
                "Wait for it. If it is gone, run again with `-e xpuci_break_lease=true`."
            )
        self.memory.notes.holds_lease = True
        return answer.turn

    def release_lease(self) -> None:
        if self.memory.notes.holds_lease:
            self.memory.notes.holds_lease = False
            self.tell(ReleaseLease(_this_run()))
        self.memory.notes.tool = None


def _this_run() -> Run:
    # Tasks run in children of ansible-playbook, which makes a scratch folder with a random name when it starts.
    return Run(socket.gethostname(), os.getppid(), scratch_folder().name)


def _has_died(other: Run, this: Run) -> bool:
    if other.controller != this.controller:
        return False
    try:
        os.kill(other.pid, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return other.pid == this.pid
