"""`xpuci cycle started` and `completed`, against the supervisor's real socket."""

import os
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cli.main import main
from plugins.module_utils.xpuci.cycle import hook
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.spec import checks, config

RIGHT = checks.KERNEL.passed("Right.")


@pytest.fixture(autouse=True)
def job(provision, tmp_path, monkeypatch):
    provision()
    (paths.LIVE_RUNNERS / "one").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exported").touch()
    monkeypatch.setenv("GITHUB_ENV", "exported")
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/widgets")
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    monkeypatch.delenv("GITHUB_EVENT_PATH", raising=False)


def report(finding=RIGHT, **facts):
    return Report([finding], {"cards": ["0000:3b:00.0"], "versions": {"driver": "1"}, "affinity_mask": None} | facts)


def started(answer):
    with hook.HookSocket("one", os.getuid()) as supervisor, ThreadPoolExecutor(1) as pool:
        status = pool.submit(main, ["cycle", "started", "one"])
        supervisor.answer(lambda refusal: answer)
        return status.result()


def admin_hook(folder, name, script):
    (folder / name).write_text(script)
    return str(folder / name)


def test_an_admitted_jobs_log_names_its_cards_and_versions(capsys):
    assert started(report()) == 0
    assert capsys.readouterr().out.startswith("Runner one, cards: 0000:3b:00.0\nVersions: driver 1\n")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "could not check its hardware. Run the job again."),
        (report(checks.KERNEL.failed("Wrong.", remedy="")), "failed its check, so no step ran"),
        (report(verdict="unchecked"), "No card is known to be at fault"),
    ],
)
def test_anything_but_a_passed_check_fails_the_job(answer, words, capsys):
    assert started(answer) == 1
    assert words in capsys.readouterr().out


def test_with_no_supervisor_no_job_runs():
    assert main(["cycle", "started", "one"]) == 1


@pytest.mark.parametrize("event", ['{"pull_request": {"head": {"repo": {"full_name": "stranger/fork"}}}}', "{", None])
def test_a_fork_or_an_unreadable_event_is_refused_whatever_the_supervisor_says(event, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request")
    monkeypatch.setenv("GITHUB_EVENT_PATH", "event.json")
    if event:
        (tmp_path / "event.json").write_text(event)
    assert started(report()) == 1
    assert "forks are not allowed" in capsys.readouterr().out


@pytest.mark.parametrize(("checked", "exported"), [("1", "ZE_AFFINITY_MASK=1\n"), ("2", ""), (None, "")])
def test_the_job_gets_a_new_mask_only_if_the_numbering_has_shifted(checked, exported, tmp_path, monkeypatch):
    monkeypatch.setenv("ZE_AFFINITY_MASK", "2")
    started(report(affinity_mask=checked))
    assert (tmp_path / "exported").read_text() == exported


@pytest.mark.parametrize(("answer", "has_run"), [(report(), True), (None, False)])
def test_the_admins_hook_runs_only_for_an_admitted_job(provision, tmp_path, answer, has_run):
    provision(started_hooks=[admin_hook(tmp_path, "before.sh", "touch ran")])
    started(answer)
    assert (tmp_path / "ran").exists() is has_run


def test_an_admins_hook_that_fails_ends_the_chain(provision, tmp_path, capsys):
    first = admin_hook(tmp_path, "100%.sh", "echo first; false; echo on")
    provision(completed_hooks=[first, admin_hook(tmp_path, "next.sh", "echo next")])
    assert main(["cycle", "completed", "one"]) == 1
    assert capsys.readouterr().out == f"first\n::error::The host's hook {tmp_path}/100%25.sh failed.\n"


def test_a_rehearsal_needs_no_supervisor(monkeypatch, capsys):
    monkeypatch.setenv(hook.REHEARSAL, "1")
    assert main(["cycle", "started", "one"]) == 0
    assert capsys.readouterr().out == f"{hook.REHEARSED}\n"


def test_a_rehearsal_fails_if_the_runners_user_is_gone(provision, monkeypatch, capsys):
    provision(config.HostConfig(seats=(config.Seat("one", "no-such-user"),)))
    monkeypatch.setenv(hook.REHEARSAL, "1")
    assert main(["cycle", "started", "one"]) == 1
    assert "The user no-such-user does not exist" in capsys.readouterr().out


def test_only_the_runners_user_may_open_the_socket():
    with hook.HookSocket("one", os.getuid()):
        assert stat.S_IMODE(paths.hook_socket("one").stat().st_mode) == 0o600


def test_a_jobs_own_steps_cannot_ask_a_second_time():
    with hook.HookSocket("one", os.getuid()) as supervisor:
        with socket.socket(socket.AF_UNIX) as first:
            first.connect(str(paths.hook_socket("one")))
        supervisor.answer(lambda refusal: None)
        with socket.socket(socket.AF_UNIX) as second, pytest.raises(ConnectionRefusedError):
            second.connect(str(paths.hook_socket("one")))


def test_a_supervisor_is_not_started_from_a_shell(monkeypatch, capsys):
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    assert main(["cycle", "run", "one"]) == 2
    assert "systemctl start" in capsys.readouterr().err
