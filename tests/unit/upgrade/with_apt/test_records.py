"""The record of what is xpuci's: as release 0.1.0 left it, and when it is damaged."""

import shutil

import pytest

from lab.stack_host import (
    NEXT,
    RUNTIME,
    RUNTIMES,
    remove,
)
from plugins.module_utils.xpuci import ownership
from plugins.module_utils.xpuci.errors import XpuciError


@pytest.fixture
def first_release(host):
    """It recorded the same sets as today's, and kept no ledger."""
    host.add_oneapi()
    host.install(f"{RUNTIMES}=2025.3.2-1")
    before = host.snapshot()
    host.provision()
    host.provision("oneapi")
    shutil.rmtree(ownership.FOLDER)
    return before


@pytest.mark.usefixtures("first_release")
def test_a_host_from_the_first_release_reruns_with_no_write_and_upgrades_with_no_consent(host):
    assert host.preflight().problems == []
    assert not host.plan().is_due
    assert host.prepare().plan is None
    assert not ownership.FOLDER.exists()
    host.provision(level_zero_version=NEXT)
    assert host.versions()[RUNTIME] == NEXT


def test_a_host_from_the_first_release_loses_only_what_its_record_has_a_file_of(host, first_release):
    remove(stack=True)
    assert host.snapshot() == first_release


@pytest.mark.usefixtures("in_use")
@pytest.mark.parametrize("kind", ["packages", "kept-packages", "holds"])
def test_a_damaged_record_stops_a_removal_before_a_package_moves(host, kind):
    host.provision(consent=True)
    before = host.versions()
    (ownership.FOLDER / f"{kind}.json").write_text('{"schema": 1, "claims": []}')
    with pytest.raises(XpuciError, match=f"{kind}.json is damaged"):
        remove(stack=True)
    assert host.versions() == before
