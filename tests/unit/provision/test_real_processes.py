"""What provisioning reads from /proc, on this machine's own processes."""

import contextlib
import shutil
import subprocess

import pytest

from lab.kernel_readers import reads
from plugins.module_utils.xpuci import docker_clients, processes
from plugins.module_utils.xpuci.provision import retirement


@pytest.fixture
def child():
    with subprocess.Popen(
        ["sh", "-c", "echo; read line", "a b", ""], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as it:
        it.stdout.readline()
        yield it


@reads("docker_clients.arguments_of")
def test_a_programs_arguments_are_read_as_they_were_given(child):
    assert docker_clients.arguments_of(child.pid) == tuple(child.args[1:])


@contextlib.contextmanager
def docker(folder, *words):
    """A shell under the client's name, which waits."""
    (folder / "docker").symlink_to(shutil.which("sh"))
    argv = [folder / "docker", "-c", "echo; read line", *words]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as it:
        it.stdout.readline()
        yield it


def test_a_build_is_found_and_named_without_its_arguments(tmp_path, monkeypatch):
    # These tests may themselves run in a job.
    monkeypatch.setattr(processes, "control_group", lambda pid: "0::/user.slice/session-4.scope")
    with docker(tmp_path, "buildx", "build", "--build-arg", "TOKEN=hunter2", ".") as client:
        assert f"docker build (pid {client.pid})" in docker_clients.at_work()


@pytest.mark.parametrize(("verb", "unit"), [("ps", "session-4.scope"), ("pull", "xpuci-runner@one.service")])
def test_neither_a_question_nor_a_jobs_command_counts_as_someones_work(tmp_path, monkeypatch, verb, unit):
    monkeypatch.setattr(processes, "control_group", lambda pid: f"0::/a.slice/{unit}")
    with docker(tmp_path, verb) as client:
        assert f"(pid {client.pid})" not in str(docker_clients.at_work())


@reads("provision.retirement._control_groups")
def test_the_control_groups_of_a_process_are_those_that_ps_shows(child):
    shown = subprocess.run(
        ["ps", "-ww", "-o", "cgroup=", "-p", str(child.pid)], capture_output=True, text=True, check=True
    )
    found = retirement._control_groups(child.pid).split()
    # ps leaves out the hierarchies in which a process is at the top.
    assert found
    assert {line for line in found if not line.endswith(":/")} == set(shown.stdout.strip().split(";")) - {"-"}


def test_a_process_that_has_gone_is_in_no_control_group(child):
    child.communicate()
    assert retirement._control_groups(child.pid) == ""
