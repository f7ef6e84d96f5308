"""What provisioning reads from /proc, on this machine's own processes."""

import subprocess

import pytest

from lab.kernel_readers import reads
from xpuci.provision import docker_engine, retirement


@pytest.fixture
def child():
    with subprocess.Popen(
        ["sh", "-c", "echo; read line", "a b", ""], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as it:
        it.stdout.readline()
        yield it


@reads("provision.docker_engine.arguments_of")
def test_a_programs_arguments_are_read_as_they_were_given(child):
    assert docker_engine.arguments_of(child.pid) == tuple(child.args[1:])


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
