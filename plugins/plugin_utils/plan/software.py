"""Packages that are simply wanted, and Docker's settings."""

from dataclasses import replace

from ...module_utils.xpuci.spec import docker_packages as engine_packages
from ...module_utils.xpuci.spec import software
from ...module_utils.xpuci.spec.orders import ConfigureDocker, InstallSoftware
from ...module_utils.xpuci.spec.work import Work
from ..inventory.settings import Engine, Settings
from . import sources
from .host import Host

# Some names differ from one release of a distribution to the next. Node.js needs libatomic1 from version 25.
_RUNNER_LIBRARIES = ["libicu[0-9]+", "libssl3(t64)?", "libkrb5-3", "zlib1g", "libatomic1", "ca-certificates", "openssl"]


def work(order: InstallSoftware, host: Host) -> Work:
    if is_empty(order):
        return Work()
    installed = host.facts.installed
    versions = {name: order.packages[name] for name in software.lacking(order.packages, installed)}
    versions |= {_as_name(pattern): "" for pattern in software.unmatched(order.patterns, installed)}
    changes = [software.change(name, version, installed) for name, version in versions.items()]
    return sources.work(host.facts, order.sources) + Work(changes) + _for_the_engine(order, host)


def is_empty(order: InstallSoftware) -> bool:
    return not (order.packages or order.patterns)


def _as_name(pattern: str) -> str:
    """Only apt's lists tell which of the matching names this release has."""
    stem = software.stem(pattern)
    return pattern if stem == pattern else f"{stem}*"


def _for_the_engine(order: InstallSoftware, host: Host) -> Work:
    installed, docker = host.facts.installed, host.facts.docker_preview
    if not (arriving := engine_packages.due(order.packages, installed)):
        return Work()
    if refusal := engine_packages.refusal(arriving, installed, docker.users):
        return Work(refusals=[refusal])
    start = Work([engine_packages.start(docker.is_running, docker.is_ours)])
    return docker.settings_after_packages + start if order.with_docker_defaults else start


def docker_packages(host: Host) -> InstallSoftware:
    return replace(_engine(host), with_docker_defaults=host.facts.docker_preview.is_set_before_start)


def _engine(host: Host) -> InstallSoftware:
    settings, system = host.settings.docker, host.facts.system
    is_ours_to_choose = settings.engine is Engine.AUTO and host.facts.docker in (None, "ce")
    if settings.engine is Engine.DISTRO:
        names = ["docker.io", "docker-cli"] if system.id == "debian" else ["docker.io"]
        return InstallSoftware(dict.fromkeys(names, settings.version))
    if not (settings.engine is Engine.CE or is_ours_to_choose):
        return InstallSoftware()
    url = settings.repository.url or f"https://download.docker.com/linux/{system.id}"
    repository = replace(settings.repository, url=url, key_url=settings.repository.key_url or f"{url}/gpg")
    packages = dict.fromkeys(["docker-ce", "docker-ce-cli"], settings.version)
    packages |= dict.fromkeys(["containerd.io", "docker-buildx-plugin", "docker-compose-plugin"], "")
    return InstallSoftware(packages, sources=[repository.source("docker", system.codename, "stable")])


def docker_settings(settings: Settings) -> ConfigureDocker:
    return ConfigureDocker(settings.docker.is_used, dict(settings.docker.daemon_options))


def docker_settings_work(host: Host) -> Work:
    docker = host.facts.docker_preview
    if not engine_packages.due(_engine(host).packages, host.facts.installed):
        return docker.settings
    return Work() if docker.is_set_before_start else docker.settings_after_packages


def job_packages(host: Host) -> InstallSoftware:
    names = [*host.settings.profile.packages, *host.settings.accounts.packages]
    if host.settings.accounts.sudo:
        names.append("sudo")
    # The runner's libraries come along, which saves a run of apt.
    return InstallSoftware(dict.fromkeys(names, ""), _RUNNER_LIBRARIES)


def runner_libraries(_: Host) -> InstallSoftware:
    return InstallSoftware(patterns=_RUNNER_LIBRARIES)


def runner_libraries_work(host: Host) -> Work:
    return Work() if "job_packages" in host.earlier else work(runner_libraries(host), host)
