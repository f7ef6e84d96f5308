"""Which Docker packages a host gets, and whether they can be installed without harm."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from .. import packages
from ..errors import XpuciError
from ..inventory import values
from . import docker_engine
from .apt import fits
from .sources import Source

# For each package that holds an engine or its runtime, the packages that apt would remove to make room for it.
_DISPLACES = {
    "docker-ce": ("docker.io", "docker-cli", "moby-engine", "moby-cli", "podman-docker"),
    "containerd.io": ("containerd", "runc", "moby-containerd", "moby-runc"),
    "docker.io": ("docker-ce", "docker-ce-cli", "containerd.io", "moby-engine", "moby-cli", "podman-docker"),
}


def plan(host: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of the module `software`."""
    engine, system = variables["docker_engine"], host["os"]
    version = values.version(variables["docker_version"], "docker_version")
    if engine == "auto":
        engine = host["docker"] or "ce"
    if engine == "distro":
        return {
            "packages": dict.fromkeys(["docker.io", *["docker-cli"] * (system["id"] == "debian")], version),
            "sources": [],
        }
    if engine != "ce":
        return {"packages": {}, "sources": []}
    defaults = {"docker_repository_url": f"https://download.docker.com/linux/{system['id']}"}
    defaults["docker_key_url"] = f"{variables['docker_repository_url'] or defaults['docker_repository_url']}/gpg"
    given = {name: variables[name] for name in (*defaults, "docker_key_fingerprints") if variables[name]}
    source = Source.from_variables("docker", system["codename"], "stable", defaults | given, "docker", "repository_url")
    others = dict.fromkeys(["containerd.io", "docker-buildx-plugin", "docker-compose-plugin"], "")
    return {"packages": {"docker-ce": version, "docker-ce-cli": version, **others}, "sources": [asdict(source)]}


def engine_packages_due(wanted: Mapping[str, str], installed: Mapping[str, packages.Package]) -> list[str]:
    """`wanted` maps the names of packages to versions, "" for any."""
    return [
        name
        for name in _DISPLACES
        if name in wanted and (name not in installed or not fits(installed[name].version, wanted[name]))
    ]


def require_harmless(wanted: Mapping[str, str], installed: Mapping[str, packages.Package]) -> None:
    due = engine_packages_due(wanted, installed)
    if rivals := [rival for name in due for rival in _DISPLACES[name] if rival in installed]:
        raise XpuciError(
            f"Installing {' and '.join(due)} would remove {', '.join(rivals)}, which others may depend on. Set "
            "docker_engine to `existing` for an engine that is there, to `distro` beside the distribution's containerd "
            "or runc, to `ce` beside containerd.io, or to `none`. Or remove those packages yourself."
        )
    # Live restore is no help: Docker promises it only from one patch release to the next.
    if due and (engine := docker_engine.look()).is_shared:
        raise XpuciError(
            f"Installing {' and '.join(due)} would restart Docker under {engine.users()}. Run again once Docker is "
            "free, or keep it as it is with docker_engine: existing."
        )
