"""Status, doctor, metrics and the fleet page say the same of a runner."""

import json
import shutil
import time
from dataclasses import replace

import pytest

from lab import machine
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cycle import disk, doctor_view, metrics, quarantine, state, status
from plugins.module_utils.xpuci.cycle.reporter import Reporter
from plugins.module_utils.xpuci.cycle.runner import Runner
from plugins.module_utils.xpuci.doctor import bundle, examination
from plugins.module_utils.xpuci.health import requests
from plugins.module_utils.xpuci.provision import inspection
from plugins.module_utils.xpuci.spec import checks
from plugins.module_utils.xpuci.spec.inspection import Inspection
from plugins.module_utils.xpuci.spec.levels import Level
from plugins.plugin_utils.fleet import summary
from plugins.plugin_utils.fleet.notes import Answer


@pytest.fixture
def doctor(host, tmp_path, monkeypatch):
    """The doctor's report on a sound machine with this job cycle."""
    paths.CYCLE_SETTINGS.touch()
    monkeypatch.setattr(Runner, "load", host.runner)
    monkeypatch.setattr(Runner, "folder", tmp_path)
    machine.write(machine.server(), tmp_path / "machine")
    return lambda: examination.examine(tmp_path / "machine", job_cycle=doctor_view.findings())


def failed(report):
    return {finding.id for finding in report.failures}


def fail_memory(host):
    host.broken[host.A] = checks.MEMORY
    host.smoke("full")


def hold(_):
    quarantine.hold_host("The rollback failed.", None)


def lose_docker(_):
    state.write("one", state.State(state.Phase.QUARANTINED, time.time(), "", "Docker does not answer."))


def damage_the_record(_):
    paths.cycle_record("one").write_text("[]")


def test_a_sound_runner_is_healthy_to_both(doctor):
    assert status.read().status == "pass"
    assert failed(doctor()) == set()


@pytest.mark.parametrize("trouble", [fail_memory, hold, lose_docker, damage_the_record])
def test_status_and_doctor_fail_together(host, doctor, trouble):
    trouble(host)
    assert "runner.state" in failed(status.read())
    assert "runner.state" in failed(doctor())


def test_neither_calls_a_runner_healthy_while_a_request_waits(host, doctor):
    requests.leave([host.A], Level.STANDARD)
    assert status.read().status == "unknown"
    assert [finding.id for finding in doctor().troubles] == ["card.verdict"]


def test_a_neighbours_failure_does_not_count_against_a_runner(host):
    fail_memory(host)
    assert status.read(["two"]).healthy


def test_the_reason_names_the_level_and_the_waiver(host):
    fail_memory(host)
    reason = status.read().facts["runners"][0]["reason"]
    assert "--level full" in reason
    assert "add smoke.memory to smoke_waived_checks" in reason


def test_status_shows_a_waiver(host):
    fail_memory(host)
    host.waive(checks.MEMORY)
    report = status.read()
    assert report.healthy
    assert report.findings[-1].summary == "smoke_waived_checks waives smoke.memory."


def test_the_fleet_page_marks_the_card_that_failed(host):
    fail_memory(host)
    row = summary.row("xpu", Answer(Inspection.of(status.read())))
    assert [card for card, verdict in row.cards.items() if verdict == "fail"] == [host.A]


def test_the_metrics_show_a_failure_with_no_help_from_the_runner_and_past_a_quick_pass(host):
    fail_memory(host)
    host.smoke("quick")
    assert {
        'xpuci_runner_healthy{runner="one"} 0',
        f'xpuci_card_healthy{{runner="one",card="{host.A}"}} 0',
        f'xpuci_card_healthy{{runner="one",card="{host.B}"}} 1',
        f'xpuci_check_failed{{runner="one",check="smoke.memory",card="{host.A}"}} 1',
    } <= set(host.metrics())


def test_the_metrics_show_a_mended_card_with_no_help_from_the_runner(host):
    host.broken[host.A] = checks.KERNEL
    host.smoke("quick")
    host.broken.clear()
    host.smoke("quick")
    assert f'xpuci_card_healthy{{runner="one",card="{host.A}"}} 1' in host.metrics()


def test_the_metrics_blame_no_card_for_a_check_that_could_not_run(host):
    host.cannot_run = True
    host.checkpoint().for_job()
    assert {
        'xpuci_runner_healthy{runner="one"} 0',
        'xpuci_check_could_not_run{runner="one"} 1',
        f'xpuci_card_healthy{{runner="one",card="{host.A}"}} 1',
    } <= set(host.metrics())


def test_the_metrics_call_no_quarantined_runner_healthy(host):
    host.checkpoint().for_job()
    Reporter("one").enter(state.Phase.QUARANTINED, "The disk is full.")
    assert 'xpuci_runner_healthy{runner="one"} 0' in host.metrics()


def test_the_first_releases_metrics_keep_their_counts(host):
    entry = {"state": "busy", "reason": "", "cards": [], "healthy": True, "failures": [], "jobs": {"failed": 7}}
    (metrics.FOLDER / "runners.json").write_text(json.dumps({"schema": 1, "runners": {"old": entry}}))
    host.listen()
    assert 'xpuci_jobs_total{runner="old",result="failed"} 7' in host.metrics()


def test_a_later_releases_metrics_are_left_alone_and_stop_no_runner(host):
    (metrics.FOLDER / "runners.json").write_text('{"schema": 2}')
    host.listen()
    assert (metrics.FOLDER / "runners.json").read_text() == '{"schema": 2}'


@pytest.mark.parametrize(
    ("thresholds", "verdict"),
    [({"min_free_gib": 60}, "fail"), ({"prune_above_percent": 70}, "warn"), ({"min_free_gib": 40}, "pass")],
)
def test_the_doctor_judges_a_disk_by_the_job_cycles_thresholds(host, doctor, monkeypatch, thresholds, verdict):
    runner = host.runner()
    monkeypatch.setattr(Runner, "load", lambda _: replace(runner, settings=replace(runner.settings, **thresholds)))
    monkeypatch.setattr(disk, "usage", lambda _: disk.Usage(percent=75, free_gib=50))
    assert {finding.status.value for finding in doctor().findings if finding.id == "host.disk"} == {verdict}


def test_the_doctor_fails_the_full_temporary_folder_that_keeps_a_runner_offline(doctor, monkeypatch):
    monkeypatch.setattr(disk, "usage", lambda path: disk.Usage(50, 0.001 if str(path) == "/tmp" else 100))
    assert "host.disk" in failed(doctor())


def test_a_plays_report_has_a_cards_failure_once(host, doctor, monkeypatch):
    fail_memory(host)
    reports = {"smoke": host.smoke("quick"), "doctor": doctor(), "status": status.read()}
    monkeypatch.setattr(inspection.tool, "report", lambda arguments: reports[arguments[0]])
    assert [it.status for it in inspection.whole("quick", []).findings if it.id == "card.verdict"] == ["fail"]


def test_a_bundle_says_that_a_runner_was_offline_but_not_in_whose_words(host, doctor, tmp_path):
    state.write("one", state.State(state.Phase.RETRYING, time.time(), "", "No route by http://me:secret@proxy"))
    bundle.write(tmp_path / "machine", tmp_path / "bundle.tar.gz", doctor_view.for_bundle())
    shutil.unpack_archive(tmp_path / "bundle.tar.gz", tmp_path, filter="data")
    [failure] = [it for it in examination.examine(tmp_path / bundle.FOLDER).failures if it.id == "runner.state"]
    assert failure.summary == "one is retrying"


def test_a_runners_row_keeps_its_public_fields(doctor):
    [row, _] = status.read().to_json()["facts"]["runners"]
    assert " ".join(row) == (
        "name user cards state since reason update_failure quarantined_at job drains last_check owed jobs"
    )


def test_a_runners_row_can_be_read_back_from_the_report(doctor):
    assert [runner.state for runner in status.runners_in(status.read())] == [state.Phase.LISTENING] * 2
