"""Removing a job's containers. `docker` is a script that keeps one file for each, and their processes are real."""

import json
import secrets
import signal
import subprocess
import time
from pathlib import Path

import pytest

from plugins.module_utils.xpuci.cycle import containers
from plugins.module_utils.xpuci.errors import XpuciError

WORK = Path("/opt/xpuci/runners/one/_work")
DOCKER = """cd {folder}
case "$1 $2" in
"ps --all") cat /dev/null $(ls) ;;
"rm --force") for id in "${{@:4}}"; do grep -q stuck $id && echo "It is busy" >&2 || rm $id; done ;;
"network ls") echo net1 ;;
esac
"""


class Engine:
    def __init__(self, folder, program):
        folder.mkdir()
        self.folder, self.calls, self.log = folder, program("docker", DOCKER.format(folder=folder)), []

    def add(self, name, runner="", mounts=""):
        identity, now = secrets.token_hex(32), time.strftime("%F %T +0000 UTC", time.gmtime())
        (self.folder / identity).write_text(json.dumps([identity, name, now, mounts, runner, ""]) + "\n")
        return identity

    def clean_up(self):
        containers.remove_from_job("one", WORK, time.time() - 60, 10, self.log.append)

    @property
    def names(self):
        return {container.name for container in containers.list_all()}


@pytest.fixture
def engine(tmp_path, program, spawn, monkeypatch):
    monkeypatch.setattr(containers, "_VANISH_SECONDS", 0)
    return Engine(tmp_path / "containers", program)


def test_only_the_jobs_containers_go(engine):
    engine.add("labelled", runner="one")
    engine.add("mounts-the-work-folder", mounts=f"/data,{WORK}/repo")
    engine.add("a-neighbours", runner="two", mounts=str(WORK))
    engine.add("a-colleagues", mounts=f"{WORK}shop")
    engine.clean_up()
    assert engine.names == {"a-neighbours", "a-colleagues"}


def test_a_stuck_container_is_named_and_spares_no_other(engine):
    engine.add("stuck", runner="one")
    engine.add("plain", runner="one")
    with pytest.raises(XpuciError, match="container stuck cannot be removed: It is busy"):
        engine.clean_up()
    assert engine.log == ["Removed the container plain, which the job left."]


def test_only_networks_with_the_runners_label_are_removed(engine):
    engine.add("labelled", runner="one")
    engine.clean_up()
    assert engine.calls()[-2:] == [
        "network ls --quiet --filter label=xpuci.runner=one --filter name=github_network_",
        "network rm net1",
    ]


def test_a_containers_processes_get_sigterm_and_a_colleagues_do_not(engine, spawn):
    ours = spawn(["sleep", "60"], f"docker-{engine.add('labelled', runner='one')}.scope")
    theirs = spawn(["sleep", "60"], f"docker-{engine.add('a-colleagues')}.scope")
    engine.clean_up()
    assert ours.poll() == -signal.SIGTERM
    assert theirs.poll() is None


def test_a_containers_first_process_is_signalled_only_once_the_others_have_ended(engine, spawn, tmp_path, monkeypatch):
    scope = f"docker-{engine.add('labelled', runner='one')}.scope"

    def start(name, pause):
        script = (
            f"trap 'read -t {pause}; echo {name} >>{tmp_path}/ended; exit' TERM; echo; while :; do read -t 0.01; done"
        )
        child = spawn(["bash", "-c", script], scope, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        child.stdout.readline()
        return child

    first, _ = start("first", 0), start("other", 0.1)
    monkeypatch.setattr(containers, "_is_first", lambda pid: pid == first.pid)
    engine.clean_up()
    assert (tmp_path / "ended").read_text() == "other\nfirst\n"


def test_a_list_that_cannot_be_read_is_no_empty_list(program):
    program("docker", "echo 'CONTAINER ID'")
    with pytest.raises(XpuciError, match="cannot be read"):
        containers.list_all()
