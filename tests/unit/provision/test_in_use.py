"""The list of what is not ours. The lab has it with a real Docker."""

import os
import socket
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.kernel_readers import reads
from plugins.module_utils.xpuci import docker_api, process
from plugins.module_utils.xpuci.provision import in_use

RUNNING = "echo LoadState=loaded; echo ActiveState=active"


@pytest.fixture
def survey(tmp_path, monkeypatch):
    """Each keyword is a program, with its shell text."""
    monkeypatch.setattr(process, "SYSTEM_PATH", str(tmp_path))
    monkeypatch.setattr(in_use, "members", lambda _: [])

    def run(**programs):
        for name, text in programs.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
            (tmp_path / name).chmod(0o755)
        return in_use.survey([])

    return run


@pytest.fixture
def holder(tmp_path):
    (tmp_path / "node").touch()
    with (tmp_path / "node").open() as node, subprocess.Popen(["sleep", "600"], stdin=node) as child:
        yield child
        child.kill()


@reads("provision.in_use.gpu_users")
def test_a_process_that_has_a_card_open_is_listed(tmp_path, holder):
    [line] = in_use.gpu_users({f"{tmp_path}/node"})
    assert f"sleep (pid {holder.pid}, " in line


def test_a_process_with_another_device_open_is_not_listed(tmp_path, holder):
    assert in_use.gpu_users({f"{tmp_path}/other"}) == []


def test_the_search_ends_in_time_and_says_so(monkeypatch):
    monkeypatch.setattr(in_use, "_SEARCH_SECONDS", 0)
    assert in_use.gpu_users({os.devnull}) == ["There was no time to look at every process."]


def test_a_stopped_docker_is_not_woken(survey, tmp_path):
    said = survey(systemctl="echo LoadState=loaded; echo ActiveState=inactive", docker=f": >{tmp_path}/asked")
    assert said == ["Docker's images and containers are not listed: it is not running."]
    assert not (tmp_path / "asked").exists()


def test_a_docker_that_hangs_is_not_waited_for(survey, monkeypatch):
    monkeypatch.setattr(in_use, "_DOCKER_SECONDS", 2)
    started = time.monotonic()
    said = survey(systemctl=RUNNING, docker="exec /bin/sleep 600")
    assert said == ["Docker's images and containers are not listed: it took more than 2 s."]
    assert time.monotonic() - started < 30


def test_an_engine_that_is_slow_with_its_images_is_not_waited_for(survey, tmp_path, monkeypatch):
    monkeypatch.setattr(in_use, "_DOCKER_SECONDS", 2)
    monkeypatch.setattr(docker_api, "SOCKET", str(tmp_path / "sock"))
    with socket.create_server(docker_api.SOCKET, family=socket.AF_UNIX):
        said = survey(systemctl=RUNNING, docker="true")
    assert said == ["Docker's images and containers are not listed: it took more than 2 s."]


def test_an_engine_that_has_just_gone_is_no_failure(survey, tmp_path, monkeypatch):
    monkeypatch.setattr(docker_api, "SOCKET", str(tmp_path / "sock"))
    assert "Docker does not answer" in survey(systemctl=RUNNING, docker="true")[0]


def test_a_docker_that_fails_is_no_failure(survey):
    assert "it does not answer" in survey(systemctl=RUNNING, docker="exit 1")[0]


def test_a_host_without_docker_lists_nothing(survey):
    assert survey(systemctl="echo LoadState=not-found; echo ActiveState=inactive") == []


def test_a_long_list_is_counted():
    assert in_use.listing("Images", list("abcdefgh")) == ["Images: a, b, c, d, e and 3 more."]


@given(st.lists(st.text() | st.just("\x1b[2J\n" * 500), min_size=1, max_size=50))
def test_any_names_make_one_short_line_that_steers_no_terminal(names):
    [line] = in_use.listing("Images", names)
    assert len(line) < 450
    assert not {"\x1b", "\n"} & set(line)
