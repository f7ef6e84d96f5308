"""Every file that the roles write whole, and what it holds."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2

from ...module_utils.xpuci import paths
from ...module_utils.xpuci.spec import config, cycle_settings
from ...module_utils.xpuci.spec.facts import HostFacts, KernelFacts, System
from ...module_utils.xpuci.spec.files import RELOAD, File, FileQuestion, compare
from ...module_utils.xpuci.spec.orders import WriteFiles
from ...module_utils.xpuci.spec.work import Change, Kind, Work
from ..inventory.options import ROLES
from ..inventory.settings import Settings
from .host import Host

_JINJA = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ROLES),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_ONEAPI_SCRIPT = {paths.ONEAPI_SCRIPT: "oneapi/files/oneapi.sh"}
_JOB_SCRIPTS = {
    paths.JOB_STARTED_HOOK: "job_cycle/files/job-started.sh",
    paths.JOB_SCRIPTS / "job-completed.sh": "job_cycle/files/job-completed.sh",
}
_DOCKER_WRAPPER = {paths.JOB_SCRIPTS / "bin/docker": "job_cycle/files/docker.py"}
_NO_RESTARTS = {
    paths.NEEDRESTART_CONFIG: "job_cycle/files/needrestart.conf",
    paths.UNATTENDED_UPGRADES_CONFIG: "job_cycle/files/no-reboot.conf",
}


def to_read(settings: Settings) -> list[FileQuestion]:
    """The paths and the secrets follow from the inventory alone, so they are the same on a host with nothing."""
    blank = Host(settings, HostFacts(System("", "", ""), KernelFacts("")))
    return [file.question for order in _ORDERS for file in order(blank).files]


def units(settings: Settings) -> list[str]:
    return [paths.runner_unit(runner.name) for runner in settings.runners]


def work(order: Callable[[Host], WriteFiles], host: Host) -> Work:
    if order not in _ORDERS:
        raise AssertionError("The host is asked only about the files of these.")
    wanted = order(host)
    found = compare(wanted.files, host.facts.files)
    if wanted.units and host.facts.is_reload_owed and not found.changes:
        found.changes.append(RELOAD)
    return found


def oneapi_script(_: Host) -> WriteFiles:
    return WriteFiles(_copies(_ONEAPI_SCRIPT))


def sudoers(host: Host) -> WriteFiles:
    users = [runner.account.name for runner in host.runners]
    text = _render("runner_user/templates/sudoers.j2", users=users) if host.settings.accounts.sudo else None
    return WriteFiles([File(str(paths.SUDOERS), text, 0o440, ("visudo", "--check", "--file"), waits_for_jobs=True)])


def sudoers_work(host: Host) -> Work:
    """A file's name would not tell the admin who approves the plan what it grants."""
    found = work(sudoers, host)
    if found.changes and host.settings.accounts.sudo:
        found.changes.append(Change(Kind.ACCOUNT, "jobs may run anything with sudo, and need no password"))
    theirs = host.facts.files.get(str(paths.SUDOERS))
    if theirs and theirs.is_foreign and not host.settings.accounts.sudo:
        found.warnings.append(f"runner_user_sudo is off, but {paths.SUDOERS} stays: xpuci did not write it.")
    return found


def host_files(host: Host) -> WriteFiles:
    record = _stored(config.SCHEMA, host.config.to_json())
    environments = _stored(
        config.SCHEMA, {"runners": {runner.name: dict(runner.environment) for runner in host.runners}}
    )
    return WriteFiles(
        [
            File(str(paths.HOST_CONFIG), record, waits_for_jobs=True),
            File(str(paths.ENVIRONMENTS), environments, 0o600, waits_for_jobs=True),
            File(str(paths.HOST_CONFIG_COPY), record, has_diff=False),
        ]
    )


def job_hooks(host: Host) -> WriteFiles:
    settings = host.settings
    return WriteFiles(
        [
            File(str(paths.CYCLE_SETTINGS), _stored(cycle_settings.SCHEMA, settings.cycle.to_json())),
            File(str(paths.KEPT_IMAGES), json.dumps({"schema": 1, "names": settings.smoke.images})),
            *_copies(_JOB_SCRIPTS),
            *_copies(_DOCKER_WRAPPER, mode=0o755),
            *_copies(_NO_RESTARTS, has_diff=True),
        ]
    )


def runner_units(host: Host) -> WriteFiles:
    texts = {paths.RUNNER_UNIT_TEMPLATE: _render("job_cycle/templates/xpuci-runner@.service.j2", tool=paths.TOOL)}
    for runner in host.runners:
        drop_in = _render("job_cycle/templates/xpuci-seat.conf.j2", numa_node=runner.numa_node)
        texts[paths.runner_drop_in(runner.name)] = drop_in
    files = [File(str(path), text, waits_for_jobs=True) for path, text in texts.items()]
    return WriteFiles(files, units(host.settings))


_ORDERS = (oneapi_script, sudoers, host_files, job_hooks, runner_units)


def _copies(sources: Mapping[Path, str], mode: int = 0o644, has_diff: bool = False) -> list[File]:
    """A script is the same on every host, so its diff would only print xpuci's source."""
    return [File(str(path), (ROLES / name).read_text(), mode, has_diff=has_diff) for path, name in sources.items()]


def _render(template: str, **values: object) -> str:
    return _JINJA.get_template(template).render(values)


def _stored(schema: int, fields: Mapping[str, object]) -> str:
    return json.dumps({"schema": schema, **fields}, indent=2) + "\n"
