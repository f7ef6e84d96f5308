"""Which folders are on the data disk now.

A place is a path that jobs see, and its copy is the folder that holds its files. A link for each place names the
copy. Replacing that link is the one step that moves a place, and both the boot and xpuci go by it.
"""

import contextlib
from pathlib import Path

from . import docker_storage, paths, process
from .errors import XpuciError

LINKS = paths.STATE_DIR / "data-folder"
UNIT = "xpuci-data-folder.service"
DOCKER = Path("/var/lib/docker")
# With the service that must not start on an empty folder.
ENGINE = {DOCKER: "docker.service", docker_storage.CONTAINERD_ROOT: "containerd.service"}
_START_SECONDS = 600


def link(place: Path) -> Path:
    # No home has a colon in its path, since /etc/passwd could not hold it.
    return LINKS / str(place).replace("/", ":")


def moved() -> dict[Path, Path]:
    """Each place that is on a data disk, with its copy."""
    return {Path(entry.name.replace(":", "/")): entry.readlink() for entry in sorted(LINKS.glob(":*"))}


def folder_of(copy: Path) -> Path:
    """The value of xpuci_data_folder under which the copy was made."""
    return copy.parent.parent


def nearest(folder: Path) -> Path:
    """The folder, or else the closest one above it that exists."""
    return next(path for path in (folder, *folder.parents) if path.exists())


def is_bound(place: Path, copy: Path) -> bool:
    with contextlib.suppress(OSError):
        return place.samefile(copy)
    return False


def missing_disk() -> str | None:
    for place, copy in moved().items():
        if not copy.is_dir():
            return (
                f"The disk of xpuci_data_folder is not mounted at {folder_of(copy)}: {copy}, which holds {place}, is "
                f"not there. Mount it. If it is lost for good, remove the links in {LINKS} and rerun site.yml."
            )
    return None


def require_mounted() -> None:
    """Mount the places if their disk has come since the boot. Without it, a job would fill the root disk."""
    if problem := missing_disk():
        raise XpuciError(problem)
    if not (unbound := _unbound()):
        return
    units = [UNIT, *(ENGINE[place] for place in unbound if place in ENGINE)]
    outcome = process.run(["systemctl", "start", *units], timeout=_START_SECONDS)
    if unbound := _unbound():
        raise XpuciError(
            f"{unbound[0]} is not mounted from xpuci_data_folder: {outcome.tail(1) or 'its unit did not do it'}. "
            f"See `journalctl --unit {UNIT}`, or rerun site.yml."
        )


def _unbound() -> list[Path]:
    return [place for place, copy in moved().items() if not is_bound(place, copy)]
