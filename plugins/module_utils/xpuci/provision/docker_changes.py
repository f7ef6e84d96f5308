"""A plan for Docker's settings, in words for the admin and with no secret."""

from ..spec import docker_settings
from ..spec.docker_settings import Key, flatten, name_of
from ..spec.work import Change, Diff, Item, Kind
from . import daemon_file
from .docker_engine import Engine
from .docker_plan import Plan


def in_file(plan: Plan, is_secret: bool) -> list[Change]:
    """The first one has the diff of them all."""
    path = str(daemon_file.PATH)
    before, after = (docker_settings.show(settings, plan.changed) for settings in (plan.current, plan.wanted))
    diff = Diff(path, before, after)
    changes = [
        Change(Kind.FILE, f"{path}: {fate}", diff=None if index else diff, item=Item(path, fate))
        for index, fate in enumerate(_what_becomes_of(key, plan) for key in sorted(plan.changed))
    ]
    if plan.is_due and is_secret and daemon_file.mode() != daemon_file.PRIVATE:
        changes.append(Change(Kind.FILE, f"{path} becomes readable by root alone"))
    return changes


def in_engine(plan: Plan, is_ours: bool, may_start: bool) -> list[Change]:
    engine = plan.engine
    if not plan.is_due:
        return []
    is_noticed = engine.is_shared or not is_ours
    if plan.restarts(may_start) and not engine.is_running:
        return [start(is_ours)]
    if plan.restarts(may_start):
        return [Change(Kind.RESTART, f"Docker, for its settings; {_for_others(engine)}", is_noticed)]
    if engine.is_running:
        return [Change(Kind.RESTART, "Docker only reloads its settings; no container stops", is_noticed)]
    return []


def start(is_ours: bool, waits_for_jobs: bool = True) -> Change:
    text = "Docker is started, with each container whose restart policy says so"
    return Change(Kind.RESTART, text, not is_ours, waits_for_jobs)


def start_at_boot(is_ours: bool) -> Change:
    return Change(Kind.FILE, "docker.service is enabled, to start at boot", not is_ours, waits_for_jobs=False)


def _what_becomes_of(key: Key, plan: Plan) -> str:
    if key not in flatten(plan.wanted):
        return f"{name_of(key)} is removed"
    verb = "changes to" if key in flatten(plan.current) else "is set to"
    return f"{name_of(key)} {verb} {docker_settings.shown(key, flatten(plan.wanted)[key])}"


def _for_others(engine: Engine) -> str:
    return f"{engine.users()} keep running" if engine.foreign else "nobody else uses it just now"
