"""All that a job needs apart from its cards: a shell, its hooks, Docker and room on the disks.

What is missing here says nothing about a card. The runner stays offline until it is back, and owes no deeper check.
"""

import contextlib
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from .. import docker_api, docker_storage, paths, process
from ..errors import XpuciError
from . import disk, hook_watch
from .runner import COMPLETED_HOOK, STARTED_HOOK, Runner

_GLANCE_SECONDS = 1
_LOOK_SECONDS = 60
_ANSWER_SECONDS = 30
# An idle runner sits out a restart of Docker, since a job that arrives meanwhile is made to wait for it.
_DOCKER_IDLE_GRACE_SECONDS = 10
_DOCKER_JOB_WAIT_SECONDS = 120
# It holds whatever job_cycle_min_free_gib says, and also for /tmp, which is often small and in memory.
_LEAST_FREE_MIB = 16
# The worker runs steps with the first two, and unpacks every action with the third.
_PROGRAMS = ("bash", "sh", "tar")
_WRAPPER = paths.JOB_SCRIPTS / "bin/docker"
# One of these changes when Docker stops or starts, or when a user loses the right to reach it.
_DOCKER_SIGNS = (Path(docker_api.SOCKET), Path("/run/docker.pid"), Path("/etc/group"), _WRAPPER)
# Prints why the caller could not run the file $1, without running it. A script named *.sh is handed to bash.
_WHY_NOT_RUNNABLE = r"""
if [ ! -f "$1" ]; then echo "there is no such file, or a folder above it is closed to that user"
elif [[ $1 = *.sh ]]; then [ -r "$1" ] || echo "that user may not read it"
elif [ ! -x "$1" ]; then echo "that user may not execute it"
elif [ -r "$1" ]; then
    LC_ALL=C IFS= read -r -n 255 first <"$1"
    if [[ $first =~ ^#![[:blank:]]*([^[:blank:]]+) ]]; then
        [ -x "${BASH_REMATCH[1]}" ] || printf 'its interpreter %q does not exist' "${BASH_REMATCH[1]}"
    elif [[ $first != $'\x7fELF'* ]]; then echo "it has no #! line, and its name does not end in .sh"
    fi
fi
"""


class NotReadyError(XpuciError):
    """A job would fail here, for a reason that is no card's fault."""


class _DockerError(NotReadyError):
    pass


class Readiness:
    def __init__(self, runner: Runner, clock: Callable[[], float] = time.monotonic) -> None:
        self._runner, self._clock = runner, clock
        # For the HookWatch, which takes over the job-started hook while the listener runs.
        self.hook_stamp = ""
        self._docker_folders: list[Path] = []
        # As they were at the last look that found all in order. None calls for another look.
        self._signs: list[object] | None = None
        self._looked_at = self._glanced_at = clock()
        self._docker_lost_at: float | None = None
        self._obstacle: str | None = None

    def require(self) -> None:
        """Before listening. Raises NotReadyError, and may be called again to see whether the cause has gone."""
        self._look(with_docker=self._runner.host.docker)
        try:
            self.hook_stamp = hook_watch.rehearse(self._runner)
        except (XpuciError, OSError) as error:
            raise NotReadyError(str(error)) from error

    def obstacle(self) -> str | None:
        """While idle, as often as the caller likes: say why the listener must leave. Raises nothing."""
        if self._clock() - self._glanced_at >= _GLANCE_SECONDS:
            if self._signs != self._read_signs() or self._clock() - self._looked_at >= _LOOK_SECONDS:
                self._obstacle = self._look_while_idle()
            self._glanced_at = self._clock()
        return self._obstacle

    def await_docker(self) -> str | None:
        """When a job arrives. Return the trouble if Docker stays away; the job may not need it, and should run."""
        if not self._runner.host.docker or self._signs == self._read_signs():
            return None
        deadline = self._clock() + _DOCKER_JOB_WAIT_SECONDS
        while (trouble := _docker_trouble(self._runner)) and self._clock() < deadline:
            time.sleep(_GLANCE_SECONDS)
        return trouble

    def _look_while_idle(self) -> str | None:
        try:
            asleep = self._runner.host.docker and _docker_is_asleep()
            self._look(with_docker=self._runner.host.docker and not asleep)
        except _DockerError as error:
            if self._docker_lost_at is None:
                self._docker_lost_at = self._clock()
            return str(error) if self._clock() - self._docker_lost_at >= _DOCKER_IDLE_GRACE_SECONDS else None
        except (NotReadyError, OSError) as error:
            return str(error)
        self._docker_lost_at = None
        if asleep:
            # No file changes if the socket is stopped too.
            self._signs = None
        return None

    def _look(self, with_docker: bool) -> None:
        runner, signs = self._runner, self._read_signs()
        self._signs, self._looked_at = None, self._clock()
        try:
            _require_some_room([*self._own_folders(), _temporary_folder(runner)])
            _require_shell(runner)
            _require_hooks(runner)
            if with_docker:
                if trouble := _docker_trouble(runner):
                    raise _DockerError(trouble)
                self._find_docker_folders()
                _require_some_room(self._docker_folders)
            self._require_configured_room()
        except OSError as error:
            raise NotReadyError(f"The host cannot be checked for a job: {error}.") from error
        self._signs = signs

    def _find_docker_folders(self) -> None:
        try:
            self._docker_folders = [folder for folder in docker_storage.folders() if folder.is_dir()]
        except XpuciError as error:
            raise _DockerError(str(error)) from error

    def _require_configured_room(self) -> None:
        try:
            disk.require_room_under(self._runner, self._own_folders() + self._docker_folders)
        except XpuciError as error:
            raise NotReadyError(str(error)) from error

    def _own_folders(self) -> list[Path]:
        return disk.own_folders(self._runner)

    def _read_signs(self) -> list[object]:
        """A few system calls, whose results change with nearly all that a look would find."""
        runner = self._runner
        files = [*map(Path, _hook_files(runner)), paths.TOOL]
        if runner.host.docker:
            files += _DOCKER_SIGNS
        signs: list[object] = [hook_watch.stamp(file) for file in files]
        with contextlib.suppress(OSError):
            folders = [*self._own_folders(), *self._docker_folders]
            signs.append(any(disk.usage(folder).free_gib < runner.settings.min_free_gib for folder in folders))
            signs.append(any(map(_is_full, [*folders, _temporary_folder(runner)])))
        return signs


def require_temporary_room(runner: Runner) -> None:
    _require_some_room([_temporary_folder(runner)])


def _is_full(folder: Path) -> bool:
    return disk.usage(folder).free_gib * 1024 < _LEAST_FREE_MIB


def _require_some_room(folders: list[Path]) -> None:
    for folder in folders:
        if _is_full(folder):
            raise NotReadyError(
                f"The disk under {folder} is full: it has less than {_LEAST_FREE_MIB} MiB free, or no inodes. "
                "Free some space."
            )


def _temporary_folder(runner: Runner) -> Path:
    chosen = runner.seat.environment.get("TMPDIR")
    return Path(chosen if chosen and Path(chosen).is_dir() else "/tmp")


def _as_job(runner: Runner, *argv: str) -> process.Result:
    return process.run(
        argv, timeout=_ANSWER_SECONDS, env=runner.environment(None), user=runner.seat.user, cwd=Path("/")
    )


def _require_shell(runner: Runner) -> None:
    search = runner.environment(None)["PATH"]
    if missing := [program for program in _PROGRAMS if not shutil.which(program, path=search)]:
        raise NotReadyError(
            f"A job's PATH, {search!r:.300}, has no {missing[0]}. Take PATH out of the runner's environment, "
            "where no variable is expanded, list your folders in job_cycle_path, and rerun site.yml."
        )
    outcome = _as_job(runner, "bash", "--noprofile", "--norc", "-c", "echo started")
    if not (outcome.ok and "started" in outcome.stdout):
        raise NotReadyError(
            f"A shell does not start for {runner.seat.user} in a job's environment: {_last_words(outcome)}. "
            "Check the host's memory and processes, or correct the runner's environment and rerun site.yml."
        )


def _hook_files(runner: Runner) -> list[str]:
    completed = runner.hooks(COMPLETED_HOOK)
    files = [*runner.hooks(STARTED_HOOK), *completed]
    if completed:
        files.append(str(paths.JOB_SCRIPTS / "job-completed.sh"))
    return files


def _require_hooks(runner: Runner) -> None:
    files = _hook_files(runner)
    if runner.host.docker:
        files.append(str(_WRAPPER))
    for file in files:
        outcome = _as_job(runner, "bash", "--noprofile", "--norc", "-pc", _WHY_NOT_RUNNABLE, "bash", file)
        if cause := outcome.stdout.strip() if outcome.ok else _last_words(outcome):
            if Path(file).is_relative_to(paths.JOB_SCRIPTS):
                remedy = "Rerun site.yml to repair it."
            else:
                remedy = "Mend the hook, or correct its path in the inventory and rerun site.yml."
            raise NotReadyError(f"Jobs need {file}, and {runner.seat.user} cannot run it: {cause}. {remedy}")


def _docker_trouble(runner: Runner) -> str | None:
    """Ask as a job would, so that its user's rights, its PATH and its DOCKER_HOST all count."""
    try:
        outcome = _as_job(runner, "docker", "version", "--format", "{{.Server.Version}}")
    except (XpuciError, OSError) as error:
        return f"Docker cannot be asked: {error}"
    if outcome.ok:
        return None
    if "permission denied" in outcome.stderr.lower():
        remedy = "Rerun site.yml, which puts that user in the group docker."
    else:
        remedy = (
            "See `systemctl status docker`. If it runs, a job may have left another engine selected: "
            f"run `sudo -Hu {runner.seat.user} docker context use default`."
        )
    return f"Docker does not answer {runner.seat.user}: {_last_words(outcome)}. {remedy}"


def _docker_is_asleep() -> bool:
    """Whether someone has stopped the engine and left its socket. A job would start it again; a mere look must not."""
    states = process.run(["systemctl", "is-active", "docker.service", "docker.socket"], timeout=_ANSWER_SECONDS)
    return states.stdout.split() in (["inactive", "active"], ["deactivating", "active"])


def _last_words(outcome: process.Result) -> str:
    if outcome.timed_out:
        return f"no answer in {_ANSWER_SECONDS} s"
    return outcome.tail(1)[:300].rstrip(".?") or f"it ended with status {outcome.returncode}"
