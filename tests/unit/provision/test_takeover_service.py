"""Stopping the service of a runner that was installed by hand. Its listener and its worker are real processes."""

import shutil
import signal
import subprocess
import time

import pytest

from plugins.module_utils.xpuci import paths, processes
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision.runners import takeover

UNIT = "actions.runner.acme.old.service"
LISTENING = ["INFO Terminal] WRITE LINE: 2026-01-01 00:00:00Z: Listening for Jobs"]
RECEIVED = "INFO JobDispatcher] Job request 0 for plan 342b6a97 job ae57d537 received."


class Service:
    def __init__(self, folder, spawn, systemctl):
        self.folder, self._spawn, self.systemctl = folder, spawn, systemctl
        (folder / "_diag").mkdir(parents=True)
        paths.SYSTEMD_UNITS.mkdir(parents=True)
        (paths.SYSTEMD_UNITS / UNIT).write_text(f"[Service]\nWorkingDirectory={folder}\n")

    def start(self, name, log=LISTENING, unit=UNIT):
        (file := self.folder / "_diag/Runner_1.log").write_text(
            "".join(f"[{time.strftime('%F %TZ', time.gmtime())} {line}\n" for line in log)
        )
        argv = [shutil.copy("/bin/bash", self.folder / name), "-c", f"exec 3<{file}; echo; read -t 60"]
        child = self._spawn(argv, unit, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        child.stdout.readline()
        return child


@pytest.fixture
def service(host_root, spawn, program):
    # A shell has its background jobs ignore SIGINT, and the listener would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield Service(host_root / "srv/old", spawn, program("systemctl"))
    signal.signal(signal.SIGINT, before)


def test_an_idle_listener_signs_off_and_its_unit_is_disabled(service):
    listener = service.start("Runner.Listener")
    takeover.stop_service(service.folder, 0)
    assert listener.wait(20) == -signal.SIGINT
    assert service.systemctl() == [f"stop --no-block {UNIT}", f"disable --now {UNIT}"]
    assert takeover.DISABLED.read()[UNIT].value == str(service.folder)


def test_a_service_with_a_job_is_left_running(service):
    service.start("Runner.Worker")
    with pytest.raises(XpuciError, match="It was left running"):
        takeover.stop_service(service.folder, 0)
    assert service.systemctl() == []
    assert takeover.DISABLED.read() == {}


def test_a_listener_with_a_job_on_its_way_is_thawed_and_left_running(service):
    listener = service.start("Runner.Listener", [*LISTENING, RECEIVED])
    with pytest.raises(XpuciError, match="or one on its way"):
        takeover.stop_service(service.folder, 0)
    assert processes.status(listener.pid, "State")[0] in "RS"
    assert service.systemctl() == []


def test_the_service_is_stopped_once_its_job_has_ended(service, monkeypatch):
    worker = service.start("Runner.Worker")
    monkeypatch.setattr(takeover.time, "sleep", lambda _: worker.communicate(b"\n"))
    takeover.stop_service(service.folder, 60)
    assert worker.returncode == 0
    assert service.systemctl()[-1] == f"disable --now {UNIT}"


def test_another_services_job_does_not_count(service):
    service.start("Runner.Worker", unit=f"{UNIT}.other.service")
    takeover.stop_service(service.folder, 0)
    assert service.systemctl()[-1] == f"disable --now {UNIT}"


def test_the_service_of_a_folder_with_a_longer_name_is_not_touched(service):
    takeover.stop_service(service.folder.with_name("ol"), 0)
    assert service.systemctl() == []
