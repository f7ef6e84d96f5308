"""What keeps a runner offline apart from its cards, with real files and a real shell."""

import json
import os
import pwd
from dataclasses import replace

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cycle import disk, hook, readiness
from plugins.module_utils.xpuci.cycle.readiness import NotReadyError, Readiness
from plugins.module_utils.xpuci.cycle.runner import STARTED_HOOK, Runner
from plugins.module_utils.xpuci.errors import CannotTellError
from plugins.module_utils.xpuci.spec import cycle_settings
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat
from plugins.module_utils.xpuci.store import LaterSchemaError

ACCOUNT = pwd.getpwuid(os.geteuid())
SETTINGS = cycle_settings.Settings(300, 5, 100, 0, (), False, (), (), (), None)


class Host:
    """Its clock moves only when the test or a sleep moves it. Its `docker` answers while a pid file exists."""

    def __init__(self, folder):
        self.folder, self.now, self.on_sleep = folder, 0.0, lambda: None
        self.pid_file = self.write("docker.pid", "1")
        self.write("scripts/job-started.sh", f"echo {hook.REHEARSED}\n")
        self.write("scripts/job-completed.sh", "true\n")
        answer = f"echo >>{folder}/asked; [ -e {self.pid_file} ] || {{ echo Cannot connect >&2; exit 1; }}"
        self.docker = self.write("scripts/bin/docker", f"#!/bin/sh\n{answer}\n", 0o755)

    def write(self, name, text, mode=0o644):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(mode)
        return path

    def readiness(self, environment=None, **options):
        seat = Seat("one", ACCOUNT.pw_name, environment={"TMPDIR": str(self.folder), **(environment or {})})
        runner = Runner(HostConfig(seats=(seat,)), seat, replace(SETTINGS, **options), ACCOUNT)
        return Readiness(runner, lambda: self.now)

    def idle(self, **options):
        ready = self.readiness(**options)
        ready.require()
        return ready

    def obstacle_after(self, seconds, ready):
        self.now += seconds
        return ready.obstacle()

    def sleep(self, seconds):
        self.now += seconds * 10
        self.on_sleep()


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    monkeypatch.setattr(paths, "JOB_SCRIPTS", tmp_path / "scripts")
    monkeypatch.setattr(paths, "JOB_STARTED_HOOK", tmp_path / "scripts/job-started.sh")
    monkeypatch.setattr(disk, "own_folders", lambda _: [tmp_path])
    monkeypatch.setattr(readiness.docker_storage, "folders", lambda: [tmp_path])
    monkeypatch.setattr(readiness, "_WRAPPER", host.docker)
    monkeypatch.setattr(readiness, "_DOCKER_SIGNS", (host.pid_file,))
    monkeypatch.setattr(readiness, "_docker_is_asleep", lambda: False)
    monkeypatch.setattr(readiness.time, "sleep", host.sleep)
    return host


@pytest.mark.parametrize(
    ("name", "text", "mode", "cause"),
    [
        ("hook", "#!/bin/sh\n", 0o644, "may not execute"),
        ("hook", "#!/bin/sh\r\ntrue\r\n", 0o755, r"interpreter \$'/bin/sh\\r' does not exist"),
        ("hook", "true\n", 0o755, "no #! line"),
        ("hook/inside", "", 0o644, "no such file"),
        ("other", "", 0o644, "no such file"),
    ],
)
@pytest.mark.parametrize("kind", ["started_hooks", "completed_hooks"])
def test_an_admins_hook_that_could_not_start_keeps_the_runner_offline(host, kind, name, text, mode, cause):
    host.write(name, text, mode)
    with pytest.raises(NotReadyError, match=cause):
        host.idle(**{kind: (str(host.folder / "hook"),)})


def test_a_hook_that_is_set_the_stock_way_counts_too(host):
    with pytest.raises(NotReadyError, match=r"mistyped\.sh"):
        host.idle(environment={STARTED_HOOK: str(host.folder / "mistyped.sh")})


def test_hooks_are_looked_at_and_never_run(host):
    touch = f"touch {host.folder}/ran\n"
    hooks = [host.write("it's $(one).sh", touch), host.write("two", f"#! /usr/bin/env bash\n{touch}", 0o755)]
    host.idle(started_hooks=(*map(str, hooks), "/bin/true"))
    assert not (host.folder / "ran").exists()


@pytest.mark.parametrize("file", ["job-started.sh", "job-completed.sh", "bin/docker"])
def test_a_lost_file_of_xpucis_own_asks_for_a_rerun(host, file):
    (paths.JOB_SCRIPTS / file).unlink()
    with pytest.raises(NotReadyError, match=rf"{file}.*Rerun site\.yml to repair it"):
        host.idle(completed_hooks=("/bin/true",))


@pytest.mark.parametrize(
    ("environment", "cause"), [({"PATH": "/x:$PATH"}, "has no bash"), ({"BUNDLE": "x" * 140_000}, "too long")]
)
def test_an_environment_that_starts_no_shell_keeps_the_runner_offline(host, environment, cause):
    with pytest.raises(NotReadyError, match=cause):
        host.idle(environment=environment)


def test_a_runner_does_not_listen_without_docker(host):
    host.pid_file.unlink()
    with pytest.raises(NotReadyError, match=r"Docker does not answer .*: Cannot connect"):
        host.idle()


def test_a_context_that_a_job_left_selected_is_among_the_causes_of_a_silent_docker(host):
    host.pid_file.unlink()
    with pytest.raises(NotReadyError, match="docker context use default"):
        host.idle()


def test_an_idle_runner_notices_a_lost_hook_within_a_second(host):
    script = host.write("mine.sh", "true\n")
    ready = host.idle(started_hooks=(str(script),))
    script.unlink()
    assert "mine.sh" in host.obstacle_after(1, ready)


@pytest.mark.parametrize(("least_gib", "free_gib"), [(20, 19), (0, 0)])
def test_an_idle_runner_leaves_a_disk_that_fills(host, monkeypatch, least_gib, free_gib):
    monkeypatch.setattr(disk, "usage", lambda _: disk.Usage(50, 100))
    ready = host.idle(min_free_gib=least_gib)
    monkeypatch.setattr(disk, "usage", lambda _: disk.Usage(99, free_gib))
    assert f"disk under {host.folder}" in host.obstacle_after(1, ready)


def test_an_idle_runner_runs_no_program_while_nothing_changes(host):
    ready = host.idle()
    for _ in range(50):
        host.obstacle_after(1, ready)
    assert (host.folder / "asked").read_text() == "\n"


def test_an_engine_that_fails_and_changes_no_file_is_found_by_the_next_full_look(host):
    host.docker.write_text(f"#!/bin/sh\n[ ! -e {host.folder}/wedged ]\n")
    ready = host.idle()
    host.write("wedged", "")
    host.obstacle_after(60, ready)
    assert "Docker does not answer" in host.obstacle_after(10, ready)


def test_an_idle_runner_sits_out_each_short_restart_of_docker(host):
    ready, seen = host.idle(), []
    for _ in range(3):
        host.pid_file.unlink()
        seen += [host.obstacle_after(4, ready), host.obstacle_after(4, ready)]
        host.pid_file.touch()
        seen.append(host.obstacle_after(4, ready))
    assert not any(seen)


def test_a_job_waits_until_docker_is_back(host):
    ready = host.idle()
    host.pid_file.unlink()
    host.on_sleep = host.pid_file.touch
    assert ready.await_docker() is None
    assert host.pid_file.exists()


def test_a_job_does_not_wait_for_docker_for_ever(host):
    ready = host.idle()
    host.pid_file.unlink()
    assert "Docker does not answer" in ready.await_docker()


@pytest.mark.parametrize(
    "change", [{"caches": 3}, {"caches": ["../etc"]}, {"policy": {"forks": "no"}}, {"min_free_gib": -1}, {"new": 1}]
)
def test_stored_settings_of_the_wrong_shape_are_a_clear_error(tmp_path, monkeypatch, change):
    monkeypatch.setattr(paths, "CYCLE_SETTINGS", tmp_path / "cycle.json")
    paths.CYCLE_SETTINGS.write_text(json.dumps({"schema": 1, **SETTINGS.to_json(), **change}))
    with pytest.raises(CannotTellError, match=r"is damaged.*Rerun site\.yml"):
        cycle_settings.load()


def test_a_later_releases_settings_are_not_taken_for_damage(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "CYCLE_SETTINGS", tmp_path / "cycle.json")
    paths.CYCLE_SETTINGS.write_text('{"schema": 2}')
    with pytest.raises(LaterSchemaError):
        cycle_settings.load()
