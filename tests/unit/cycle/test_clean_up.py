"""The clean-up after a job: no failed step skips another, and root follows nothing that a job planted."""

import json
import os
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import process, processes, untrusted_files
from plugins.module_utils.xpuci.cycle import after_job, containers, unfinished, workspace
from plugins.module_utils.xpuci.errors import XpuciError

DOWN = process.Result(1, "", "Cannot connect to the Docker daemon")


@pytest.fixture
def job(host_root, tmp_path, monkeypatch):
    """A job that has just ended and left one process. `docker` is what the engine answers to everything."""
    record = SimpleNamespace(job_uncounted=False, job_started_at=time.time() - 2)
    reporter = SimpleNamespace(record=record, enter=lambda phase: None, save=lambda: None)
    settings, host = SimpleNamespace(stop_grace_seconds=5), SimpleNamespace(docker=True)
    runner = SimpleNamespace(name="one", folder=tmp_path, settings=settings, host=host)
    leftover = subprocess.Popen(["sleep", "600"])
    job = SimpleNamespace(leftover=leftover, record=record, docker=DOWN, in_containers=[], commands=[])
    job.clean_up = lambda: after_job.clean_up(reporter, runner)
    monkeypatch.setattr(processes, "in_unit", lambda name: [leftover.pid] if leftover.poll() is None else [])
    monkeypatch.setattr(processes, "in_control_group", lambda pattern: job.in_containers)
    monkeypatch.setattr(process, "run", lambda argv, **_: job.commands.append(argv[1]) or job.docker)
    yield job
    leftover.kill()
    leftover.wait()


def test_processes_get_sigterm_although_docker_is_down(job):
    with pytest.raises(XpuciError, match="Docker does not answer"):
        job.clean_up()
    assert job.leftover.poll() == -signal.SIGTERM


def test_containers_that_may_live_are_stated_until_a_later_try_works(job):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as in_container:
        job.in_containers = [in_container.pid]
        with pytest.raises(XpuciError):
            job.clean_up()
    assert "Docker does not answer" in unfinished.reason("one")
    job.docker, job.commands = process.Result(0, "", ""), []
    job.clean_up()
    assert job.commands == ["ps"]
    assert unfinished.reason("one") == ""
    assert job.record.job_started_at is None


def test_a_dead_engine_with_only_older_containers_holds_up_no_drain(job):
    job.in_containers, job.record.job_started_at = [os.getpid()], time.time() + 1
    with pytest.raises(XpuciError):
        job.clean_up()
    assert unfinished.reason("one") == ""


def test_a_process_that_cannot_be_killed_is_stated(job, monkeypatch):
    job.docker = process.Result(0, "", "")
    monkeypatch.setattr(processes, "end", lambda *_: None)
    monkeypatch.setattr(processes, "_KILL_SECONDS", 0)
    with pytest.raises(XpuciError):
        job.clean_up()
    assert "cannot be killed" in unfinished.reason("one")


def test_a_container_from_before_the_job_stays_although_it_mounts_the_work_folder(job, tmp_path):
    created = time.strftime("%Y-%m-%d %H:%M:%S +0000 UTC", time.gmtime(time.time() - 60))
    job.docker = process.Result(0, json.dumps(["id", "colleagues", created, f"{tmp_path}/_work/a", "", ""]), "")
    job.clean_up()
    assert "rm" not in job.commands


def test_a_container_that_compose_started_from_the_work_folder_is_the_jobs(tmp_path):
    container = containers.Container("id", "name", 10, (), "", f"{tmp_path}/widgets")
    assert container.is_from_job("one", tmp_path, 5)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/file").touch()
    (tmp_path / "runner").mkdir()
    return tmp_path / "runner"


def reclaim(folder, uid=None):
    workspace.reclaim(folder, os.getuid() if uid is None else uid, os.getgid())


def test_a_link_that_a_job_put_for_the_work_folder_goes_with_a_word(folder, monkeypatch, capsys):
    monkeypatch.setattr(workspace, "_ROOT", os.getuid() + 1)
    (folder / "_work").symlink_to("../outside")
    reclaim(folder)
    assert list(folder.iterdir()) == []
    assert (folder / "../outside/file").exists()
    assert "xpuci_data_folder" in capsys.readouterr().out


def test_a_link_that_root_put_for_the_work_folder_stays_and_is_not_followed(folder, monkeypatch):
    monkeypatch.setattr(workspace, "_ROOT", os.getuid())
    (folder / "_work").symlink_to("../outside")
    with pytest.raises(XpuciError, match=r"link that root made.*xpuci_data_folder"):
        reclaim(folder)
    assert (folder / "_work/file").exists()


def test_a_mount_with_someone_elses_files_is_not_emptied_as_a_work_folder(folder, monkeypatch):
    (folder / "../outside").rename(folder / "_work")
    monkeypatch.setattr(untrusted_files, "same_mount", lambda *_: False)
    with pytest.raises(XpuciError, match=r"not the runner's.*xpuci_data_folder"):
        reclaim(folder, uid=os.getuid() + 1)
    assert (folder / "_work/file").exists()


def test_an_entry_that_cannot_be_removed_spares_no_other(folder, monkeypatch):
    def remove(parent, name):
        if name == ".env":
            raise OSError("stuck")
        return real(parent, name)

    real = untrusted_files.remove
    monkeypatch.setattr(untrusted_files, "remove", remove)
    (folder / "_work/checkout").mkdir(parents=True)
    with pytest.raises(XpuciError, match="stuck"):
        reclaim(folder)
    assert list((folder / "_work").iterdir()) == []


def swap_before_opening(monkeypatch, entry, target, flag):
    """As a process of a job could: just before root opens `entry` with `flag`, it becomes a link."""

    def swapping(path, flags, *arguments, **options):
        if path == entry.name and flags & flag and not entry.is_symlink():
            entry.rename(entry.with_name("moved"))
            entry.symlink_to(target)
        return real(path, flags, *arguments, **options)

    real = os.open
    monkeypatch.setattr(os, "open", swapping)


@pytest.mark.parametrize("swapped", ["_work", "_work/checkout", "_work/_tool"])
def test_a_folder_that_becomes_a_link_as_it_is_opened_is_not_entered(folder, monkeypatch, swapped):
    (folder / swapped).mkdir(parents=True)
    swap_before_opening(monkeypatch, folder / swapped, folder.parent / "outside", os.O_DIRECTORY)
    with pytest.raises(XpuciError, match="Not a directory"):
        reclaim(folder)
    assert (folder / "../outside/file").exists()


def test_a_folder_that_becomes_a_link_as_it_is_searched_for_mounts_is_not_followed(folder, monkeypatch):
    (folder / "_work/checkout").mkdir(parents=True)
    # Followed, this would pass for a mount in the work folder, and be unmounted.
    swap_before_opening(monkeypatch, folder / "_work/checkout", "/proc", os.O_PATH)
    monkeypatch.setattr(
        untrusted_files, "_detach", lambda *_: pytest.fail("It would have unmounted what the link leads to.")
    )
    reclaim(folder)
    assert not (folder / "_work/checkout").is_symlink()


def test_a_locked_file_that_becomes_a_link_does_not_unlock_another(folder, monkeypatch):
    def unlink(name, **options):
        if name == "locked":
            raise PermissionError
        real(name, **options)

    real, unlocked = os.unlink, []
    (folder / "_work").mkdir()
    (folder / "_work/locked").touch()
    monkeypatch.setattr(os, "unlink", unlink)
    monkeypatch.setattr(untrusted_files, "unlock", lambda descriptor: unlocked.append(os.fstat(descriptor).st_ino))
    swap_before_opening(monkeypatch, folder / "_work/locked", folder.parent / "outside/file", os.O_NONBLOCK)
    with pytest.raises(XpuciError):
        reclaim(folder)
    assert (folder / "../outside/file").stat().st_ino not in unlocked
