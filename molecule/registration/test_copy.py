"""A provisioned disk is copied, /etc/machine-id and all, into a second server while the first goes on running."""

import runpy
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

ORIGINAL, COPY = "xpu-01", "xpu-02"
# Both hosts start from one image, so what was written since the first boot is all that differs. The copy keeps only
# what the lab needs to reach it.
_PACK = r"""
    cd / && find . -xdev \( -path ./opt/xpuci-lab -o -path ./etc/ssh -o -path ./etc/hosts -o -path ./tmp \
        -o -path ./proc -o -path ./sys -o -path ./dev -o -path ./run -o -path ./var/log -o -path ./var/lib/docker \
        -o -path ./var/lib/containerd \) -prune \
        -o \( -cnewer etc/ssh/authorized_keys -o -path ./etc/machine-id \) -print0 |
    tar --create --null --no-recursion --numeric-owner --files-from=-
"""


@pytest.fixture(scope="module")
def original(lab):
    return lab.github.wait_for_runner(ORIGINAL)


@pytest.fixture(scope="module")
def copy(lab, original):
    [spec] = runpy.run_path(str(Path(__file__).with_name("hosts.py")))["HOSTS"]
    host = lab.add(replace(spec, name=COPY))
    with subprocess.Popen([*lab.ssh.command(ORIGINAL, "root"), _PACK], stdout=subprocess.PIPE) as packed:
        host.run("tar --extract --numeric-owner --directory=/", stdin=packed.stdout)
    host.reboot()
    yield host
    lab.remove(COPY)
    if lab.github.runner(COPY):
        lab.github.delete_runner(COPY)


def test_the_copy_boots_with_the_originals_key_and_stays_offline(lab, copy):
    assert copy.read("/etc/machine-id") == lab[ORIGINAL].read("/etc/machine-id")
    copy.wait_for_state("retrying", ORIGINAL, reason="set up on another machine")


def test_it_is_refused_the_originals_name_even_with_consent_to_replace(lab, copy):
    # One inventory may not have a name twice, so this is as if the original were in another.
    lab.set_variables(ORIGINAL, actions_runner_name="elsewhere")
    lab.set_variables(COPY, actions_runner_name=ORIGINAL)
    try:
        said = lab.refusal("site.yml", "--tags=actions_runner", limit=copy, variables={"actions_runner_replace": True})
    finally:
        for name in (ORIGINAL, COPY):
            lab.set_variables(name, actions_runner_name=None)
    assert "give the runner another name" in said


def test_under_its_own_name_it_registers_afresh_and_the_original_never_notices(lab, copy, original):
    lab.playbook("site.yml", limit=copy)
    assert lab.github.wait_for_runner(COPY).id != original.id
    assert lab.github.runner(ORIGINAL) == original
    assert copy.run("ls /var/lib/xpuci/registrations").stdout.split() == [f"{COPY}.json"]
    assert not copy.exists(f"/opt/xpuci/runners/{ORIGINAL}")
