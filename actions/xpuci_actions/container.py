"""Runs the caller's commands in containers. Code under test never runs on the host and never sees a token."""

import os
import shutil
import subprocess
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.errors import XpuciError

from . import workflow
from .inputs import is_pinned

ENTRY_POINT = Path(__file__).with_name("entrypoint.sh")
# A hard kill of a process that holds a GPU queue can reset the card.
STOP_SECONDS = 40
DOCKER_SECONDS = 120
PULL_SECONDS = 3600
PULL_PAUSES = (0, 20, 60)


@dataclass(frozen=True)
class Task:
    title: str
    image: str
    script: str
    # Host folders by their path in the container. Only /out is writable.
    mounts: Mapping[str, Path]
    environment: Mapping[str, str]
    options: Sequence[str] = ()


def pull(image: str) -> None:
    if is_pinned(image) and process.run(["docker", "image", "inspect", image], timeout=DOCKER_SECONDS).ok:
        return
    for pause in PULL_PAUSES:
        time.sleep(pause)
        print(f"Pulling {image}", flush=True)
        outcome = process.run(["docker", "pull", "--quiet", image], timeout=PULL_SECONDS)
        if outcome.ok:
            return
    raise XpuciError(f"{image} could not be pulled in {len(PULL_PAUSES)} tries:\n{outcome.tail()}")


def run(task: Task, deadline: float) -> None:
    """Stream the task's output, and leave no container behind. `deadline` is on the monotonic clock."""
    try:
        with workflow.untrusted_output():
            seconds = max(1, deadline - time.monotonic())
            # One stream, so that the end of the untrusted output cannot overtake a part of it.
            status = subprocess.run(command(task), stderr=subprocess.STDOUT, timeout=seconds, check=False).returncode
    except subprocess.TimeoutExpired:
        raise XpuciError(f"{task.title} ran out of time. Look for a hang, or raise `timeout-minutes`.") from None
    finally:
        remove_all()
    if status != 0:
        raise XpuciError(f"{task.title} failed with exit status {status}. Its output is above.")


def command(task: Task) -> list[str]:
    # Of a repeated option Docker takes the last, so ours follow the task's.
    argv = ["docker", "run", *task.options, "--init", "--sig-proxy=false", "--entrypoint=bash"]
    argv += [f"--name=xpuci-{uuid.uuid4().hex[:12]}", f"--label={_job_label()}", f"--stop-timeout={STOP_SECONDS}"]
    for target, folder in {**task.mounts, "/xpuci-entrypoint.sh": ENTRY_POINT}.items():
        argv.append(f"--volume={folder.resolve()}:{target}:{'rw' if target == '/out' else 'ro'}")
    argv += [f"--env={name}={value}" for name, value in task.environment.items()]
    return [*argv, task.image, "/xpuci-entrypoint.sh", task.script]


def remove_all() -> None:
    """Stop this job's containers gently, keep their logs, and remove them. Other jobs' containers are left alone."""
    listing = ["docker", "ps", "--all", "--format={{.Names}}", f"--filter=label={_job_label()}"]
    for name in process.output(listing, timeout=DOCKER_SECONDS).split():
        process.output(["docker", "stop", name], timeout=DOCKER_SECONDS)
        log = process.run(["docker", "logs", name], timeout=DOCKER_SECONDS)
        (workflow.logs_folder() / f"{name}.log").write_text(log.stdout + log.stderr, encoding="utf-8")
        process.output(["docker", "rm", "--volumes", name], timeout=DOCKER_SECONDS)


def copy_files(written: Path, destination: Path) -> list[Path]:
    """Copy the plain files that a container wrote. A link would let it read the host's files through an upload."""
    copies = []
    for folder, _, names in os.walk(written):
        for path in (Path(folder, name) for name in names):
            if not path.is_symlink() and path.is_file():
                copy = destination / path.relative_to(written)
                copy.parent.mkdir(parents=True, exist_ok=True)
                try:
                    copies.append(shutil.copyfile(path, copy))
                except PermissionError as error:
                    raise XpuciError(f"The container left {path.name} unreadable. Write it as mode 0644.") from error
    return sorted(copies)


def _job_label() -> str:
    # A runner serves one job at a time.
    return f"xpuci.actions.job={os.environ['GITHUB_RUN_ID']}/{os.environ['RUNNER_NAME']}"
