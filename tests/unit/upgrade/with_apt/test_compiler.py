"""A compiler, or a part of one, that someone else has installed."""

import pytest

from lab.stack_host import COMPILER, RUNTIMES, remove
from plugins.module_utils.xpuci.errors import XpuciError


def test_tools_stay_and_are_listed_with_their_source(host):
    host.add_oneapi()
    host.run("apt-get remove --yes g++")
    host.provision("oneapi")
    [line] = remove(stack=True).left
    assert line.startswith("g++: ")
    assert f"{host.root}/distro lab/main" in line
    assert host.versions().keys() == {"gpg", "ca-certificates", "g++"}


@pytest.mark.parametrize("stack", [False, True])
def test_a_compiler_that_was_there_stays_at_its_version(host, stack):
    host.add_oneapi()
    host.install(f"{COMPILER}=2025.3.1-1")
    before = host.snapshot()
    host.provision("oneapi")
    remove(stack)
    assert host.snapshot() == before


def test_a_part_of_a_compiler_that_was_there_goes_back_to_its_version(host):
    host.add_oneapi()
    host.install(f"{RUNTIMES}=2025.3.1-1")
    before = host.snapshot()
    host.provision("oneapi")
    assert host.versions()[RUNTIMES] == "2025.3.2-1"
    remove(stack=True)
    assert host.snapshot() == before


def test_a_part_of_our_compiler_that_someone_has_updated_stays_and_the_rest_goes(host):
    host.add_oneapi()
    host.provision("oneapi", oneapi_version="2025.3.1")
    host.install(RUNTIMES)
    assert remove(stack=True).left == [f"{RUNTIMES} 2025.3.2-1: someone has changed or held it since"]
    assert COMPILER not in host.versions()


def test_another_build_of_someones_compiler_needs_consent(host):
    host.add_oneapi()
    host.install(f"{COMPILER}=2025.3.1-1")
    assert "set oneapi_version: 2025.3.1-1" in host.preflight(oneapi_version="2025.3.2").problems[0]
    with pytest.raises(XpuciError, match="level_zero_replace_existing"):
        host.prepare("oneapi", oneapi_version="2025.3.2")
