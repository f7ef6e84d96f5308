"""What xpuci makes of systemd's and the engine's answers."""

import json
import os

import pytest

from plugins.module_utils.xpuci import docker_api, docker_clients, process
from plugins.module_utils.xpuci.provision import docker_engine

INFO = {"LiveRestoreEnabled": True, "Swarm": {"LocalNodeState": "inactive"}, "DockerRootDir": "/big"}
RUNNING = json.dumps(["/training", None, False, None, "running", 0, {}, 0])


@pytest.fixture
def answers(monkeypatch):
    answers = {"state": "active", "/info": INFO, "/containers/json?all=1": []}
    unit = "ActiveState={}\nMainPID={}\nInvocationID=first\n"
    monkeypatch.setattr(docker_engine, "systemctl", lambda *_: unit.format(answers["state"], os.getpid()))
    monkeypatch.setattr(docker_api, "get", answers.__getitem__)
    monkeypatch.setattr(docker_clients, "at_work", tuple)
    monkeypatch.setattr(docker_engine, "_docker", lambda *_: process.run(["echo", RUNNING], timeout=60))
    return answers


def test_a_stopped_engine_is_not_woken_by_a_question(answers, monkeypatch):
    answers["state"] = "inactive"
    monkeypatch.setattr(docker_api, "get", lambda _: pytest.fail("It asked the engine."))
    assert not docker_engine.look().is_running


@pytest.mark.usefixtures("answers")
def test_a_running_engine_says_how_it_is_set_up():
    engine = docker_engine.look()
    assert engine.live_restore
    assert engine.root == "/big"


@pytest.mark.parametrize(("label", "is_shared"), [("one", False), ("", True)])
def test_only_a_container_that_is_no_jobs_makes_the_engine_shared(answers, label, is_shared):
    answers["/containers/json?all=1"] = [{"Id": "c0ffee", "Labels": {"xpuci.runner": label}}]
    assert docker_engine.look().is_shared is is_shared


def test_a_swarm_node_is_shared(answers):
    answers["/info"] = INFO | {"Swarm": {"LocalNodeState": "active"}}
    assert docker_engine.look().is_shared
