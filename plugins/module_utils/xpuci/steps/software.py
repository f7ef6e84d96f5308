"""Installs the packages that are simply wanted."""

import contextlib

from .. import packages
from ..errors import XpuciError
from ..provision import docker_engine, docker_setup, software, sources
from ..provision.apt import Apt
from ..spec import docker_packages
from ..spec.installed import Installed
from ..spec.orders import InstallSoftware
from ..spec.work import Change, Work
from .context import Context


def install(order: InstallSoftware, context: Context) -> Work:
    apt, quiesce = Apt(context.terms.apt_lock_timeout), context.quiesce("installing packages")
    engine_start = _engine_start(order)
    with sources.undone_on_failure(), contextlib.ExitStack() as stack:
        work = software.ensure_sources(order.sources, [], apt, quiesce)
        if order.with_docker_defaults:
            work.changes += stack.enter_context(docker_setup.defaults_first())
        work.changes += software.ensure(order.packages, order.patterns, apt, quiesce)
    if engine_start:
        # The plan counts on that, and a host's policy may keep packages from starting their services.
        docker_engine.keep_available()
    return work + Work(engine_start, apt.warnings)


def _engine_start(order: InstallSoftware) -> list[Change]:
    """What these packages will do to Docker. Raise if that would harm someone."""
    installed = Installed.of(packages.require_installed())
    if not (arriving := docker_packages.due(order.packages, installed)):
        return []
    engine = docker_engine.look()
    if refusal := docker_packages.refusal(arriving, installed, engine.users() if engine.is_shared else None):
        raise XpuciError(refusal)
    return [docker_packages.start(engine.is_running, docker_engine.is_ours() or not docker_engine.is_installed())]
