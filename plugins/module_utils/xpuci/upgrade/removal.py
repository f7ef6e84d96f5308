"""Takes xpuci off a host whose runners are retired, and gives back what it replaced."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from .. import data_places, docker_images
from ..cycle import locks
from ..errors import XpuciError
from ..ownership import Handback
from ..provision import accounts, docker_plan, docker_setup, own_files
from ..provision.apt import Apt
from ..provision.data_folder import move
from ..provision.runners import takeover
from ..runner import records
from . import give_back, replacing, trial_leftovers


@dataclass
class Removal:
    stack: bool
    apt: Apt
    huggingface_token: str
    check_mode: bool
    handback: Handback = field(default_factory=Handback)
    failures: list[str] = field(default_factory=list)

    def run(self) -> None:
        """One step that fails skips no other. Only the record stays then, so that the next run can finish."""
        if not self.check_mode and (names := records.names()):
            raise XpuciError(f"The runners {', '.join(names)} are not retired. Run remove.yml with no tags.")
        self._try(partial(accounts.give_back, huggingface_token=self.huggingface_token))
        self._try(takeover.give_back)
        self._try(docker_images.give_back)
        # Before the packages, whose kept files are on the data disk if they cannot come back from it.
        self._try(move.give_back)
        self._try(docker_setup.give_back)
        with contextlib.nullcontext() if self.check_mode else locks.stack():
            self._try(trial_leftovers.give_back)
            self._try(partial(give_back.give_back, self.stack, self.apt))
        if not self.failures:
            self._try(own_files.remove_job_cycle)
        if not self.failures:
            self._try(self._remove_state if self.stack else own_files.leave_tool_and_state)

    def _try(self, step: Callable[[bool], Handback]) -> None:
        try:
            self.handback += step(self.check_mode)
        except (XpuciError, OSError) as error:
            self.failures.append(str(error))

    def _remove_state(self, check_mode: bool) -> Handback:
        # A dry run has given nothing back, so there everything would still seem owed.
        is_owed = not check_mode and bool(replacing.kept_versions() or data_places.moved() or docker_plan.VALUES.read())
        return own_files.remove_tool_and_state(keep_state=is_owed, check_mode=check_mode)
