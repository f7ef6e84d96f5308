"""The commands that an admin types, on a host whose settings are real files."""

import json
import os
import pty
import sys
import tarfile
import time
import xml.etree.ElementTree as ET

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cli.main import main
from plugins.module_utils.xpuci.cycle import drain, quarantine, state, status
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.render import progress
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat


@pytest.fixture
def host(provision, me, monkeypatch):
    """Root has called through sudo. Both runners are at rest."""
    provision(HostConfig(seats=(Seat("one", me), Seat("two", me))))
    for name in ("one", "two"):
        enter(name, Phase.DRAINED)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(status, "stack_versions", dict)
    monkeypatch.setenv("SUDO_USER", "ada")


def enter(name, phase, reason=""):
    state.write(name, state.State(phase, time.time(), "", reason))


def drains():
    return [(entry.owner, entry.runner) for entry in drain.current()]


def test_a_drain_belongs_to_whoever_called_sudo(host, capsys):
    assert main(["drain", "--runner", "two"]) == 0
    assert drains() == [("ada", "two")]
    assert capsys.readouterr().out == "Drained two. Lift it with `xpuci resume --owner ada`.\n"


def test_a_drain_that_runs_out_of_time_fails_and_stays(host):
    enter("one", Phase.BUSY)
    assert main(["drain", "--timeout", "0"]) == 1
    assert drains() == [("ada", None)]


def test_resume_lifts_ones_own_drain_and_cuts_the_back_off_short(host):
    main(["drain"])
    assert main(["resume"]) == 0
    assert drains() == []
    assert paths.recheck_request("one").exists()


def test_resume_names_a_colleagues_drain_and_leaves_it(host, capsys):
    main(["drain", "--owner", "grace", "--reason", "new fans"])
    assert main(["resume"]) == 1
    assert "drained by grace: new fans" in capsys.readouterr().out
    assert drains() == [("grace", None)]


@pytest.mark.parametrize(
    ("options", "is_held"), [([], True), (["--force", "--runner", "one"], True), (["--force"], False)]
)
def test_only_a_forced_resume_of_the_whole_host_lifts_its_hold(host, options, is_held):
    quarantine.hold_host("The rollback failed.", None)
    assert main(["resume", *options]) == int(is_held)
    assert bool(quarantine.host_hold()) is is_held


@pytest.mark.parametrize("command", ["drain", "resume"])
def test_only_root_drains_or_resumes(host, monkeypatch, capsys, command):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert main([command]) == 2
    assert "Use sudo" in capsys.readouterr().err


def test_a_mistyped_runner_drains_nothing(host):
    assert main(["drain", "--runner", "one", "--runner", "tow"]) == 2
    assert drains() == []


@pytest.mark.parametrize(("words", "exit_status"), [(["drain"], 2), (["status"], 3), (["status", "--runner=a"], 2)])
def test_a_host_that_was_never_set_up_says_so(host, capsys, words, exit_status):
    paths.HOST_CONFIG.unlink()
    assert main(words) == exit_status
    assert "site.yml has not set it up" in capsys.readouterr().err


@pytest.mark.parametrize(("options", "exit_status"), [([], 1), (["--runner", "one"], 0)])
def test_status_fails_for_a_runner_that_is_offline(host, options, exit_status):
    enter("one", Phase.LISTENING)
    enter("two", Phase.QUARANTINED, "A card is broken.")
    assert main(["status", *options]) == exit_status


def test_a_report_is_also_written_as_junit_and_added_to_a_markdown_file(host, tmp_path):
    enter("two", Phase.QUARANTINED, "A card is broken.")
    (summary := tmp_path / "summary.md").write_text("Earlier steps\n")
    main(["status", "--junit", str(tmp_path / "junit.xml"), "--markdown", str(summary)])
    assert "A card is broken." in ET.parse(tmp_path / "junit.xml").find(".//failure").get("message")
    assert summary.read_text().startswith("Earlier steps\n")
    assert "A card is broken" in summary.read_text()


def test_a_healthy_report_that_cannot_be_saved_is_no_pass(host, capsys):
    assert main(["status", "--junit", "/dev/full"]) == 3
    assert "could not be saved" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["status", "--junit", "/"], "is a folder"),
        (["status", "--junit", "/no/such/folder/junit.xml"], "does not exist"),
        (["drain", "--timeout", "-1"], "not a number of seconds"),
        (["drain", "--timeout", "nan"], "not a number of seconds"),
        (["smoke", "--expect-gpus", "65"], "not a number of cards"),
    ],
)
def test_a_bad_option_is_refused_as_misuse(host, capsys, words, complaint):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    assert complaint in capsys.readouterr().err


def test_an_error_of_the_system_is_one_json_object_and_no_verdict(host, capsys):
    paths.LOCKS.touch()
    assert main(["drain", "--json"]) == 3
    assert json.loads(capsys.readouterr().out)["findings"][0]["id"] == "xpuci.error"


@pytest.fixture
def captured(tmp_path):
    (tmp_path / "tree").mkdir()
    return str(tmp_path / "tree")


def test_a_bundle_is_written_where_its_report_says(captured, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["bundle", "--json", "--root", captured]) == 0
    with tarfile.open(json.loads(capsys.readouterr().out)["facts"]["path"]) as bundle:
        assert bundle.getnames() == ["xpuci-bundle/xpuci-bundle.json"]


def test_a_bundle_replaces_no_file(captured, tmp_path):
    (file := tmp_path / "notes").write_text("mine")
    assert main(["bundle", str(file), "--root", captured]) == 2
    assert file.read_text() == "mine"


def test_on_a_terminal_long_work_shows_its_latest_step_and_clears_the_line(monkeypatch):
    monkeypatch.setattr(progress, "_TICK_SECONDS", 0.01)
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "w") as stream:
        monkeypatch.setattr(sys, "stderr", stream)
        seen = b""
        with progress.working("Checking") as show:
            show("Testing memory")
            while b"Testing memory" not in seen:
                seen += shown.read(999)
        print("END", end="", file=stream, flush=True)
        while b"END" not in seen:
            seen += shown.read(999)
    assert seen.endswith(b"\r\x1b[KEND")
