"""Whether Docker's packages can be installed without harm. The plan and the host both use this."""

from collections.abc import Mapping, Sequence

from . import software
from .installed import Installed
from .work import Change, Kind

ENGINES = ("docker-ce", "docker.io")
# For each package that holds an engine or its runtime, the packages that apt would remove to make room for it.
_DISPLACES = {
    "docker-ce": ("docker.io", "docker-cli", "moby-engine", "moby-cli", "podman-docker"),
    "containerd.io": ("containerd", "runc", "moby-containerd", "moby-runc"),
    "docker.io": ("docker-ce", "docker-ce-cli", "containerd.io", "moby-engine", "moby-cli", "podman-docker"),
}


def due(wanted: Mapping[str, str], installed: Installed) -> list[str]:
    """The packages of an engine that are to be installed. `wanted` maps names to versions, "" for any."""
    return software.lacking({name: wanted[name] for name in _DISPLACES if name in wanted}, installed)


def refusal(arriving: Sequence[str], installed: Installed, users: str | None) -> str | None:
    """`users` says who else uses the engine."""
    if rivals := [rival for name in arriving for rival in _DISPLACES[name] if rival in installed.versions]:
        return (
            f"Installing {' and '.join(arriving)} would remove {', '.join(rivals)}, which others may depend on. Set "
            "docker_engine to `existing` for an engine that is there, to `distro` beside the distribution's containerd "
            "or runc, to `ce` beside containerd.io, or to `none`. Or remove those packages yourself."
        )
    # Live restore is no help: Docker promises it only from one patch release to the next.
    if arriving and users:
        return (
            f"Installing {' and '.join(arriving)} would restart Docker under {users}. Run again once Docker is "
            "free, or keep it as it is with docker_engine: existing."
        )
    return None


def start(is_running: bool, is_ours: bool) -> Change:
    """A package's own scripts start the engine, or restart it."""
    if is_running:
        return Change(Kind.RESTART, "Docker, by its new packages; nobody else uses it just now", not is_ours)
    return Change(Kind.RESTART, "Docker is started by its new packages", not is_ours)
