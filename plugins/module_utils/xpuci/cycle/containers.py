"""Finds the containers that a job left on a Docker daemon which others use too, and stops them gently."""

import json
import signal
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from .. import process, processes
from ..errors import XpuciError

# The `docker` wrapper on a job's PATH puts this on whatever the job creates.
LABEL = "xpuci.runner"
# `docker ps` answers even when a container is stuck; `docker inspect` may not.
_FORMAT = (
    "[{{json .ID}},{{json .Names}},{{json .CreatedAt}},{{json .Mounts}},"
    f'{{{{json (.Label "{LABEL}")}}}},{{{{json (.Label "com.docker.compose.project.working_dir")}}}}]'
)
# As systemd names a container's, or as the engine does by itself.
_CONTROL_GROUP = r"^0::.*/docker[-/][0-9a-f]{64}"
_DOCKER_SECONDS = 60
_VANISH_SECONDS = 10


@dataclass(frozen=True)
class Container:
    id: str
    name: str
    created: float
    mounts: tuple[str, ...]
    runner: str
    # The folder that Compose started it from.
    project: str = ""

    def is_from_job(self, runner: str, work: Path, job_started_at: float) -> bool:
        """Made during the job, and either labelled as this runner's or, with no label, tied to its workspace."""
        if self.created < int(job_started_at):
            return False
        if self.runner:
            return self.runner == runner
        return any(Path(folder).is_relative_to(work) for folder in (*self.mounts, self.project))


def list_all() -> list[Container]:
    outcome = process.run(["docker", "ps", "--all", "--no-trunc", "--format", _FORMAT], timeout=_DOCKER_SECONDS)
    if not outcome.ok:
        raise XpuciError(f"Docker does not answer: {outcome.tail(2) or 'timed out'}. See `systemctl status docker`.")
    try:
        return [parse(line) for line in outcome.stdout.split("\n") if line]
    except (TypeError, ValueError) as error:
        raise XpuciError(f"The list that `docker ps` gives cannot be read: {error}.") from error


def parse(line: str) -> Container:
    identity, name, created, mounts, runner, project = json.loads(line)
    moment = datetime.strptime(" ".join(created.split()[:3]), "%Y-%m-%d %H:%M:%S %z")
    return Container(identity, name, moment.timestamp(), tuple(mounts.split(",")), runner, project)


def remove_from_job(runner: str, work: Path, job_started_at: float, grace: float, log: Callable[[str], None]) -> None:
    """Stop and remove what the job left. One container that is stuck spares no other."""
    found = [container for container in list_all() if container.is_from_job(runner, work, job_started_at)]
    if not found:
        return
    _stop_gently(found, grace)
    identities = [container.id for container in found]
    removal = process.run(["docker", "rm", "--force", "--volumes", *identities], timeout=_DOCKER_SECONDS)
    # Docker takes a moment to remove a container that was started with --rm.
    deadline = time.monotonic() + _VANISH_SECONDS
    while (stuck := [it for it in list_all() if it.id in identities]) and time.monotonic() < deadline:
        time.sleep(0.2)
    for container in found:
        if container not in stuck:
            log(f"Removed the container {container.name}, which the job left.")
    _remove_networks(runner, log)
    if stuck:
        raise XpuciError(
            f"The last job's container {stuck[0].name} cannot be removed: {removal.tail(1) or 'timed out'}. "
            "Remove it, or reboot the host if it is stuck in the GPU driver."
        )


def any_runs_since(moment: float) -> bool:
    """Whether any container that started since then runs. This needs no engine, and so cannot tell whose it is."""
    starts = defaultdict(list)
    for pid in processes.in_control_group(_CONTROL_GROUP):
        starts[processes.control_group(pid)].append(processes.started_at(pid))
    return any(min(moments) >= int(moment) for moments in starts.values())


def _is_first(pid: int) -> bool:
    return processes.status(pid, "NSpid").split()[-1:] == ["1"]


def _stop_gently(containers: list[Container], grace: float) -> None:
    members = processes.in_control_group("|".join(container.id for container in containers))
    # The first process goes last, because the kernel kills all the others the moment it exits.
    first = [pid for pid in members if _is_first(pid)]
    processes.end((pid for pid in members if pid not in first), signal.SIGTERM, grace)
    processes.end((pid for pid in first if _handles_term(pid)), signal.SIGTERM, grace)


def _handles_term(pid: int) -> bool:
    """A container's first process never gets a signal that it has no handler for, so waiting would be in vain."""
    return bool(int(processes.status(pid, "SigCgt") or "0", 16) >> (signal.SIGTERM - 1) & 1)


def _remove_networks(runner: str, log: Callable[[str], None]) -> None:
    """Remove the network of a `container:` job that was cut short. Docker runs out of addresses after about 30."""
    filters = ["--filter", f"label={LABEL}={runner}", "--filter", "name=github_network_"]
    if networks := process.run(
        ["docker", "network", "ls", "--quiet", *filters], timeout=_DOCKER_SECONDS
    ).stdout.split():
        removal = process.run(["docker", "network", "rm", *networks], timeout=_DOCKER_SECONDS)
        if not removal.ok:
            log(f"Left a network of the job: {removal.tail(1) or 'timed out'}.")
