"""The two tasks of verify.yml."""

import json

import pytest
from ansible.errors import AnsibleConnectionFailure

from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.findings import Check, Report
from plugins.module_utils.xpuci.provision import tool
from plugins.module_utils.xpuci.spec.orders import Inspect
from plugins.module_utils.xpuci.steps import dispatch
from plugins.module_utils.xpuci.steps.context import Context

HEALTHY = Report([Check("runner.state", "").passed("It listens.")], {"profile": "p"})


@pytest.fixture(autouse=True)
def commands(play, monkeypatch):
    """What the host's tool was asked to do."""
    asked = []
    monkeypatch.setattr(tool, "report", lambda words: asked.append(words) or Report.from_json(HEALTHY.to_json()))
    play.replies[Inspect] = lambda order: dispatch.carry_out(order, Context(play.calls[-1][1], play.check_mode))
    play.variables["ansible_play_hosts_all"] = ["xpu-01"]
    return asked


def report(play, folder):
    return play.run("fleet_report", report_folder=str(folder))


def test_a_healthy_fleet_passes_and_is_written_down(play, tmp_path):
    play.run("inspection")
    assert report(play, tmp_path) == {"changed": False}
    assert json.loads((tmp_path / "fleet.json").read_text())["status"] == "pass"
    assert "Fleet: pass" in (tmp_path / "fleet.html").read_text()


def test_check_mode_leaves_the_last_real_report_alone(play, tmp_path):
    (tmp_path / "fleet.json").write_text("the last upgrade")
    play.check_mode = True
    play.run("inspection")
    assert report(play, tmp_path) == {"changed": False}
    assert (tmp_path / "fleet.json").read_text() == "the last upgrade"
    assert not (tmp_path / "fleet.html").exists()


def test_the_smoke_check_has_the_inventorys_level_and_images(play, commands):
    play.run("inspection", smoke_level="full", smoke_images=["job"])
    assert commands[0] == ["smoke", "--level", "full", "--image=job"]


@pytest.mark.parametrize(("check_mode", "smoke"), [(True, True), (False, False)])
def test_no_card_is_checked_in_check_mode_or_after_an_upgrade(play, commands, check_mode, smoke):
    play.check_mode = check_mode
    play.run("inspection", smoke=smoke)
    assert commands == [["doctor"], ["status"]]


@pytest.mark.parametrize(("kind", "status"), [(AnsibleConnectionFailure, "unreachable"), (XpuciError, "unknown")])
def test_a_host_that_gives_no_report_gets_its_row_and_fails_the_fleet(play, tmp_path, kind, status):
    def fail(_):
        raise kind("The cause.")

    play.replies[Inspect] = fail
    assert play.run("inspection") == {"changed": False}
    assert f"did not pass: xpu-01 ({status})" in report(play, tmp_path)["msg"]
    assert "The cause." in play.shown[0]


def test_a_mistake_in_the_first_hosts_variables_does_not_cost_the_report(play, tmp_path):
    play.variables["xpuci_allow_reboot"] = "maybe"
    play.run("inspection")
    report(play, tmp_path)
    assert "xpuci_allow_reboot" in (tmp_path / "fleet.json").read_text()


def test_a_folder_that_cannot_be_written_is_named_with_its_variable(play, tmp_path):
    (tmp_path / "file").touch()
    assert "Set fleet_report_folder." in report(play, tmp_path / "file")["msg"]
