"""The Docker engine that the lab runs on."""

import functools
import os
from contextlib import suppress

import docker

from .cache import SOURCES
from .errors import LabError

LABEL = "xpuci-lab"
BUILD_TIMEOUT = 1800
GUEST = SOURCES / "guest"
# Where a container sees the folders that it is given.
MOUNTS = "/opt/xpuci-lab"


@functools.cache
def client():
    try:
        return docker.from_env(timeout=300)
    except docker.errors.DockerException as error:
        raise LabError(f"cannot reach Docker ({error}). Start it, and check that `docker info` works.") from None


def find(collection, name):
    """Return a container, image, network or volume, or None."""
    try:
        return collection.get(name)
    except docker.errors.NotFound:
        return None


def remove(container):
    with suppress(docker.errors.NotFound):
        container.remove(force=True, v=True)


def create(image, command, mounts, capabilities=(), **options):
    """Create a container that may mount file systems. `mounts` maps a path inside to (source, "ro" or "rw")."""
    return client().containers.create(
        image,
        command,
        mounts=[_mount(target, *source) for target, source in mounts.items()],
        # Not --privileged: that would show it this machine's real devices.
        cap_add=["SYS_ADMIN", *capabilities],
        security_opt=["seccomp=unconfined", "apparmor=unconfined", "label=disable"],
        **{"labels": {LABEL: ""}, **options},
    )


def run_to_end(container):
    """Start a container, wait for it and remove it. A failure carries the end of its output."""
    try:
        container.start()
        if container.wait(timeout=BUILD_TIMEOUT)["StatusCode"]:
            raise LabError(f"a build step failed:\n{container.logs(tail=40).decode(errors='replace')}")
    finally:
        remove(container)


def build_command(script):
    """A command that runs `script`, and leaves what it wrote in out/ to the user, also when it fails."""
    hand_over = f"trap '[ ! -d {MOUNTS}/out ] || chown -R --reference={MOUNTS}/out {MOUNTS}/out' EXIT"
    return ["bash", "-euo", "pipefail", "-c", f"{hand_over}\ncd {MOUNTS}\n{script}"]


def _mount(target, source, mode):
    kind = "bind" if isinstance(source, os.PathLike) else "volume"
    return docker.types.Mount(target, str(source), kind, read_only=mode == "ro")
