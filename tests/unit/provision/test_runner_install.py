"""Installing, registering and retiring a runner. Its archive is real, and holds a script for a listener."""

import hashlib
import json
import stat
import tarfile
from dataclasses import replace

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import accounts
from plugins.module_utils.xpuci.provision.runners import install
from plugins.module_utils.xpuci.runner import folder, records
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.registration import Assignment, Registration, Step
from plugins.module_utils.xpuci.spec.release import Release, Source

URL = "http://127.0.0.1/acme/widgets"
# Its token says how it answers: a number is the id that it gets, and anything else is GitHub's complaint.
LISTENER = """#!/bin/bash
echo "$*" >arguments
[[ $ACTIONS_RUNNER_INPUT_TOKEN = [0-9]* ]] || { echo "$ACTIONS_RUNNER_INPUT_TOKEN" >&2; exit 1; }
echo "{\\"agentId\\": $ACTIONS_RUNNER_INPUT_TOKEN}" >.runner
echo {} >.credentials; echo key >.credentials_rsaparams
"""


class Host:
    def __init__(self, downloads, user):
        self.user, self.stripped = user, []
        (downloads / "bin").mkdir(parents=True)
        (downloads / "bin/Runner.Listener").write_text(LISTENER)
        (downloads / "bin/Runner.Listener").chmod(0o755)
        with tarfile.open(file := downloads / "runner.tar.gz", "w:gz") as archive:
            archive.add(downloads / "bin", "bin")
        self.release = Release("2.336.0", hashlib.sha256(file.read_bytes()).hexdigest(), file.as_uri())

    def prepare(self, step=Step.REGISTER, token="4711", name="one", take_over=(), secrets=None, **wanted):
        secrets = {"registration_token": token} if secrets is None else secrets
        order = Assignment(Registration(name, self.user, URL, **wanted), step, False, self.release, secrets)
        return install.prepare(order, take_over)

    def install(self, *arguments, **options):
        install.apply(self.prepare(*arguments, **options), Source(), 0)


@pytest.fixture
def host(provision, tmp_path, me, monkeypatch):
    provision(config.HostConfig(seats=(config.Seat("one", me), config.Seat("two", me))))
    host = Host(tmp_path / "downloads", me)
    monkeypatch.setattr(accounts, "strip", host.stripped.append)
    return host


def id_in_folder():
    return folder.runner_id(folder.read_identity(paths.runner_folder("one")))


def test_a_new_runner_is_unpacked_registered_and_recorded_for_root_alone(host):
    host.install()
    assert records.load("one").registration.id == 4711
    assert stat.S_IMODE((paths.REGISTRATIONS / "one.json").stat().st_mode) == 0o600


def test_the_token_is_on_no_command_line_and_in_no_record(host):
    host.install(self_update=False)
    assert (paths.runner_folder("one") / "arguments").read_text() == "configure --unattended --disableupdate\n"
    assert records.load("one").credential == {}


def test_an_archive_with_another_hash_is_not_unpacked(host):
    host.release = replace(host.release, sha256="0" * 64)
    with pytest.raises(XpuciError, match="0" * 64):
        host.install()
    assert not paths.runner_folder("one").exists()


def test_a_runner_that_is_as_it_should_be_needs_no_drain(host):
    host.install()
    assert not host.prepare(Step.KEEP).needs_drain


@pytest.mark.parametrize("lost", [".credentials_rsaparams", "bin/Runner.Listener"])
def test_what_a_job_deleted_is_put_back_under_a_drain(host, lost):
    host.install()
    (paths.runner_folder("one") / lost).unlink()
    assert host.prepare(Step.KEEP).needs_drain
    host.install(Step.KEEP)
    assert (paths.runner_folder("one") / lost).exists()


@pytest.mark.parametrize(
    ("complaint", "remedy"),
    [
        ("A runner exists with the same name", "actions_runner_replace: true"),
        ("NotFound: version is out of date", "Raise actions_runner_version"),
        ("NotFound", "Get a new one"),
        ("Something new", "Check the URL and the proxy"),
    ],
)
def test_a_refused_registration_names_its_remedy_and_keeps_the_old_identity(host, complaint, remedy):
    host.install()
    with pytest.raises(XpuciError, match=remedy):
        host.install(token=complaint)
    assert id_in_folder() == 4711


def test_a_runner_that_is_taken_over_keeps_its_identity_and_its_old_files(host, tmp_path):
    (old := tmp_path / "old").mkdir()
    settings = {"agentId": 7, "agentName": "ONE", "gitHubUrl": URL, "disableUpdate": True}
    for name in folder.IDENTITY:
        (old / name).write_text(json.dumps(settings))
    host.install(Step.ADOPT, take_over=[str(old)])
    assert id_in_folder() == 7
    assert not records.load("one").registration.self_update
    assert (old / ".runner").exists()


def test_an_ephemeral_runner_keeps_its_credential_when_a_rerun_brings_none(host):
    host.install(ephemeral=True, secrets={"token": "secret"})
    host.install(Step.KEEP, ephemeral=True, secrets={})
    assert records.load("one").credential == {"token": "secret"}


def test_a_retired_runner_leaves_no_folder_and_no_record(host):
    host.install()
    install.retire("one")
    assert list(paths.RUNNER_FOLDERS.iterdir()) == []
    assert not paths.runner_upkeep("one").exists()
    assert records.names() == []


def test_a_user_loses_its_rights_only_with_its_last_runner(host):
    host.install()
    host.install(name="two")
    install.retire("one")
    assert host.stripped == []
    install.retire("two")
    assert host.stripped == [host.user]


def test_a_user_whom_a_new_runner_needs_keeps_its_rights(host):
    host.install()
    install.retire("one", needed_users=[host.user])
    assert host.stripped == []


def test_files_that_cannot_be_deleted_keep_the_record_for_the_next_run(host):
    host.install()
    paths.runner_upkeep("one").rename(paths.runner_upkeep("elsewhere"))
    paths.runner_upkeep("one").touch()
    with pytest.raises(XpuciError, match="could not all be deleted"):
        install.retire("one")
    assert records.names() == ["one"]
