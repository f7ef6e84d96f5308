"""An ephemeral runner's identities and logs, from one job to the next."""

import os

import pytest

from lab.github import REPOSITORY
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.github.runners import Directory
from plugins.module_utils.xpuci.runner import logs

HOUR = 3600


@pytest.fixture(autouse=True)
def listening(host):
    host.site(ephemeral=True)
    host.start()


def test_a_runner_returns_while_github_believes_its_last_identity_busy(github, host):
    github.die_in_job("a")
    for _ in range(2):
        host.start()
        dead, new = github.runners()
        assert dead.busy
        assert new.name.startswith("a-")
        assert new.id == host.record.registration.id
    assert host.site(ephemeral=True).changes == []
    github.pass_time(6 * HOUR)
    host.start()
    assert [runner.name for runner in github.runners()] == ["a"]


def test_a_busy_identity_is_not_looked_for_at_another_address(github, host):
    github.die_in_job("a")
    host.start()
    host.site(ephemeral=True, where="acme/gadgets")
    github.calls(reset=True)
    host.start()
    assert not [call for call in github.calls() if call.startswith("DELETE")]


def test_an_identity_that_is_newer_than_the_survey_is_no_stranger(host):
    host.after_survey = host.start
    assert host.site(ephemeral=True).changes == []


def test_nor_is_one_that_has_gone_again_by_the_next_survey(host, monkeypatch):
    find = Directory.find

    def find_between_two_jobs(directory, names):
        monkeypatch.setattr(Directory, "find", find)
        host.start()
        found = find(directory, names)
        host.start()
        return found

    monkeypatch.setattr(Directory, "find", find_between_two_jobs)
    assert host.site(ephemeral=True).changes == []


def test_someone_elses_ephemeral_runner_is_a_stranger(github, host):
    github.delete_runner("a")
    github.add_runners(REPOSITORY, ["a"], ephemeral=True)
    with pytest.raises(XpuciError, match="did not register"):
        host.site(ephemeral=True)
    with pytest.raises(XpuciError, match="has another runner named a"):
        host.start()


def test_a_request_that_fails_does_not_make_a_strangers_runner_ours(github, host):
    github.delete_runner("a")
    github.add_runners(REPOSITORY, ["a"], ["theirs"])
    github.fail_next(502, matching="generate-jitconfig")
    for _ in range(2):
        with pytest.raises(XpuciError):
            host.start()
    assert "theirs" in github.runner("a").labels


def write_logs(*names):
    diag = paths.runner_folder("a") / "_diag"
    diag.mkdir()
    for name in names:
        (diag / name).write_text(name)
    return diag


def test_the_last_jobs_logs_are_kept_for_root_alone(host):
    names = ["Runner_20261231-010203-utc.log", "Worker_20261231-010204-utc.log"]
    diag = write_logs(*names, "planted")
    host.start()
    kept = sorted((paths.runner_upkeep("a") / "logs").iterdir())
    assert [path.read_text() for path in kept] == names
    assert {path.stat().st_mode & 0o777 for path in kept} == {0o600}
    assert not diag.exists()


def test_a_job_cannot_fill_the_disk_or_copy_a_file_through_its_logs(host, tmp_path):
    for day in (29, 30):
        write_logs(*(f"Worker_202612{day}-{second:06}-utc.log" for second in range(30)))
        host.start()
    diag = write_logs("Worker_20261231-000000-utc.log")
    os.truncate(diag / "Worker_20261231-000000-utc.log", 2 * logs.MAX_BYTES)
    (tmp_path / "secret").write_text("secret")
    (diag / "Runner_20261231-000000-utc.log").symlink_to(tmp_path / "secret")
    host.start()
    kept = sorted((paths.runner_upkeep("a") / "logs").iterdir())
    assert len(kept) == logs.KEPT_OF_EACH_KIND
    assert all(path.name.startswith("Worker_2026123") for path in kept)
    assert kept[-1].stat().st_size == logs.MAX_BYTES


def test_logs_that_cannot_be_read_do_not_keep_the_runner_offline(github, host, tmp_path, capsys):
    before = github.runner("a").id
    (paths.runner_folder("a") / "_diag").symlink_to(tmp_path)
    host.start()
    assert "could not be kept" in capsys.readouterr().out
    assert github.runner("a").id != before
