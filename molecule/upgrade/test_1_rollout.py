"""upgrade.yml on three hosts, with jobs flowing."""

import json

import pytest

from lab.vendors.catalogue import GOOD, HANGING, NEW, SLOW, WRONG_ANSWER

UPGRADE = "playbooks/upgrade.yml"


def drivers(lab):
    return [host.version("libze-intel-gpu1").removesuffix("-0") for host in lab.hosts]


def upgrades(folder):
    return [host["upgrade"]["state"] for host in json.loads((folder / "fleet.json").read_text())["hosts"]]


def test_check_mode_prints_each_hosts_plan(lab):
    run = lab.playbook(UPGRADE, "--check", variables={"level_zero_version": NEW.name})
    assert run.text.count(f"release {GOOD.name} -> release {NEW.name}") == 3
    assert drivers(lab) == [GOOD.name] * 3
    assert not [line for line in lab.mirror.requests() if NEW.name in line]


@pytest.mark.parametrize(
    ("driver_set", "reason"),
    [(WRONG_ANSWER, "computed wrong answers"), (HANGING, "hung"), (SLOW, "SLOWER")],
    ids=["wrong", "hang", "slow"],
)
def test_a_bad_driver_is_rolled_back_on_the_canary_from_its_own_files(lab, tmp_path, driver_set, reason):
    lab.mirror.hide(f"*{GOOD.name}*", f"*{GOOD.igc}*")
    said = lab.refusal(UPGRADE, variables={"level_zero_version": driver_set.name})
    assert reason in said
    assert f"Before After status pass {'warn' if driver_set is SLOW else 'fail'}" in said
    assert f"driver {GOOD.name}-0 {driver_set.name}-0" in said
    assert upgrades(tmp_path) == ["rolled-back", "planned", "planned"]
    assert drivers(lab) == [GOOD.name] * 3
    assert not any(driver_set.name in host.read("/var/log/dpkg.log") for host in lab.hosts[1:])
    assert lab["xpu-01"].runner()["drains"] == []


def test_a_good_driver_reaches_every_host(lab, tmp_path):
    lab.mirror.restore()
    lab.set_variables(level_zero_version=NEW.name)
    lab.playbook(UPGRADE)
    assert drivers(lab) == [NEW.name] * 3
    assert upgrades(tmp_path) == ["proven"] * 3
    assert (tmp_path / "fleet.html").read_text().count('class="bar after"') == 9
    for host in lab.hosts:
        assert json.loads(host.read("/var/lib/xpuci/stack/known-good.json"))["sets"]["level_zero"]["name"].endswith(
            NEW.name
        )


def test_an_admin_rolls_back_and_the_fleet_table_marks_the_odd_host(lab, tmp_path):
    lab.playbook("playbooks/rollback.yml", limit="xpu-03")
    assert drivers(lab) == [NEW.name, NEW.name, GOOD.name]
    lab.set_variables("xpu-02", ansible_port=9, ansible_ssh_common_args="-o ControlPath=none")
    said = lab.refusal("playbooks/verify.yml")
    lab.set_variables("xpu-02", ansible_port=None, ansible_ssh_common_args=None)
    assert "xpu-02 unreachable" in said
    assert f"{GOOD.name}-0*" in said
