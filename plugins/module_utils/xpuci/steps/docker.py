"""Sets Docker up, or says beforehand what that would change."""

import math
from dataclasses import replace

from ..errors import XpuciError
from ..provision import daemon_file, docker_changes, docker_engine, docker_plan, docker_setup
from ..provision.docker_engine import Engine
from ..spec import docker_packages, docker_settings
from ..spec.docker_settings import Settings
from ..spec.installed import Installed
from ..spec.orders import ConfigureDocker
from ..spec.previews import DockerPreview
from ..spec.work import Change, Kind, Work
from .context import Context


def configure(order: ConfigureDocker, context: Context) -> Work:
    quiesce = context.quiesce("restarting Docker")
    if not order.is_used:
        if (work := _taking_back()).changes:
            quiesce()
            work = _taking_back()
            docker_setup.give_back(check_mode=False)
        return work
    docker_engine.require_unmasked()
    work = docker_setup.configure(order.settings, quiesce)
    work += _availability(work)
    docker_engine.keep_available()
    return work


def preview(order: ConfigureDocker | None, installed: Installed) -> DockerPreview:
    if order is None:
        return DockerPreview()
    try:
        return _preview(order.settings, installed) if order.is_used else DockerPreview(settings=_taking_back())
    except (XpuciError, OSError) as error:
        refused = Work(refusals=[docker_settings.hide(str(error), order.settings)])
        return DockerPreview(settings=refused, settings_after_packages=refused)


def _preview(explicit: Settings, installed: Installed) -> DockerPreview:
    docker_engine.require_unmasked()
    engine = docker_engine.look()
    is_set_before_start = not explicit and docker_setup.is_untouched()
    chosen_root = (daemon_file.read()[1] | explicit).get("data-root", docker_engine.USUAL_ROOT)
    return DockerPreview(
        is_ours=docker_engine.is_ours() or not docker_engine.is_installed(),
        is_running=engine.is_running,
        users=engine.users() if engine.is_shared else None,
        settings=_settings(explicit, engine),
        settings_after_packages=_settings_after_packages(explicit, engine, installed, is_set_before_start),
        is_set_before_start=is_set_before_start,
        has_chosen_root=chosen_root != docker_engine.USUAL_ROOT,
    )


def _settings(explicit: Settings, engine: Engine) -> Work:
    try:
        plan = docker_plan.checked(explicit, engine)
    except XpuciError as error:
        return Work(refusals=[str(error)])
    work = docker_setup.describe(plan, explicit, docker_engine.is_ours())
    return work + _availability(work)


def _settings_after_packages(
    explicit: Settings, engine: Engine, installed: Installed, is_set_before_start: bool
) -> Work:
    """The packages start the engine afresh. Only that engine can say whether it takes the settings."""
    started = replace(engine, is_running=True, invocation="", started_at=math.inf)
    is_first = installed.versions.keys().isdisjoint(docker_packages.ENGINES)
    try:
        plan = docker_plan.decide(explicit, started, is_own_engine=is_first or docker_engine.is_on_record())
    except XpuciError as error:
        return Work(refusals=[str(error)])
    if is_set_before_start:
        return Work(docker_changes.in_file(plan, is_secret=False))
    work = docker_setup.describe(plan, explicit, is_first or docker_engine.is_ours())
    if not is_first and docker_engine.is_disabled():
        work.changes.append(docker_changes.start_at_boot(docker_engine.is_ours()))
    return work


def _availability(settings: Work) -> Work:
    work = Work()
    is_started_for_settings = any(change.kind is Kind.RESTART for change in settings.changes)
    if not is_started_for_settings and docker_engine.is_stopped():
        work.changes.append(docker_changes.start(docker_engine.is_ours(), waits_for_jobs=False))
    if docker_engine.is_disabled():
        work.changes.append(docker_changes.start_at_boot(docker_engine.is_ours()))
    return work


def _taking_back() -> Work:
    handback = docker_setup.give_back(check_mode=True)
    if not handback.changed:
        return Work()
    plan, is_ours = docker_setup.plan_of_return(), docker_engine.is_ours()
    units = docker_engine.give_back(plan.engine, check_mode=True)
    changes = docker_changes.in_file(plan, is_secret=False) + docker_changes.in_engine(plan, is_ours, may_start=False)
    return Work(changes + [Change(Kind.RESTART, text, not is_ours) for text in units.restored], handback.left)
