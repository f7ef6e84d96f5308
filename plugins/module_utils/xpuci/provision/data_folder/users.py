"""Who would lose files if a folder were moved now."""

import contextlib
import re
from pathlib import Path

from ... import data_places, docker_api, processes
from ...cycle import containers
from ...errors import CannotTellError


def mount_below(place: Path) -> Path | None:
    for line in Path("/proc/self/mountinfo").read_text(errors="replace").split("\n")[:-1]:
        point = Path(re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), line.split(" ")[4]))
        if place in point.parents:
            return point
    return None


def others_container(place: Path) -> str | None:
    """One that runs from this place, or has a part of it mounted. A job's own will be gone after the drain."""
    # Asking would start an engine that someone has stopped.
    if not any_container_runs():
        return None
    with contextlib.suppress(CannotTellError):
        for container in docker_api.get("/containers/json"):
            sources = [Path(mount.get("Source") or "/") for mount in container.get("Mounts") or ()]
            uses_it = place in data_places.ENGINE or any(source.is_relative_to(place) for source in sources)
            if uses_it and not (container.get("Labels") or {}).get(containers.LABEL):
                return str(container["Names"][0]).lstrip("/")
    return None


def any_container_runs() -> bool:
    """Of Docker, or of anyone else who uses containerd. The kernel cuts a process's name to 15 characters."""
    return any(processes.status(pid, "Name") == "containerd-shim" for pid in processes.everyone())


def process_in(place: Path) -> str | None:
    """One that has a file open there, runs from there or stands in it."""
    for pid in processes.everyone():
        folder = processes.PROC / str(pid)
        with contextlib.suppress(OSError):
            for link in (folder / "cwd", folder / "exe", *(folder / "fd").iterdir()):
                with contextlib.suppress(OSError):
                    if link.readlink().is_relative_to(place):
                        return f"{pid} ({processes.status(pid, 'Name')})"
    return None
