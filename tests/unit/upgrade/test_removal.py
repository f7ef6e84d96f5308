"""Removal's steps together, and xpuci's own files. Each kind of thing has its own tests of giving back."""

import os
import zipfile
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import docker_images, paths, systemd, untrusted_files
from plugins.module_utils.xpuci.cycle import locks, quiet
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.ownership import Claim, Handback
from plugins.module_utils.xpuci.provision import accounts, docker_setup, files, lease
from plugins.module_utils.xpuci.provision.data_folder import move, users
from plugins.module_utils.xpuci.provision.package_claims import KEPT
from plugins.module_utils.xpuci.provision.runners import takeover
from plugins.module_utils.xpuci.spec.files import File
from plugins.module_utils.xpuci.spec.orders import Remove, Terms
from plugins.module_utils.xpuci.steps import dispatch
from plugins.module_utils.xpuci.steps.context import Context
from plugins.module_utils.xpuci.upgrade import give_back, trial_leftovers

STEPS = (accounts, takeover, docker_images, move, docker_setup, trial_leftovers, give_back)


def write(path, text="# Written by xpuci.\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def host(host_root, monkeypatch):
    monkeypatch.setattr(systemd, "systemctl", lambda *_: "")
    waits = []
    monkeypatch.setattr(quiet, "quiesce", lambda reason, _: waits.append(reason))
    for step in STEPS:
        monkeypatch.setattr(step, "give_back", lambda *_, step=step, **__: Handback(restored=[step.__name__]))
    for path in (
        paths.RUNNER_UNIT_TEMPLATE,
        paths.NEEDRESTART_CONFIG,
        paths.SUDOERS,
        paths.CYCLE_SETTINGS,
        paths.HOST_CONFIG,
        lease.FILE,
    ):
        write(path)
    for folder in (paths.JOB_SCRIPTS, paths.CACHE_DIR, paths.STATE_DIR / "stack"):
        write(folder / "file")
    paths.TOOL.parent.mkdir(parents=True)
    zipfile.ZipFile(paths.TOOL, "w").close()
    return SimpleNamespace(
        waits=waits,
        files=lambda: {path for path in host_root.rglob("*") if path.is_file() and path.parent != paths.LOCKS},
    )


def remove(stack=True, check_mode=False):
    return dispatch.carry_out(Remove(stack), Context(Terms(0, 0), check_mode)).reply


def test_with_the_stack_no_file_of_ours_is_left(host):
    removal = remove()
    assert host.files() == set()
    assert not paths.STATE_DIR.exists()
    assert removal.handback.left == []


def test_without_the_stack_the_tool_and_the_state_stay_and_are_listed(host):
    removal = remove(stack=False)
    assert not paths.RUNNER_UNIT_TEMPLATE.exists()
    assert paths.TOOL.exists()
    assert str(paths.STATE_DIR) in removal.handback.left[-1]


def test_a_dry_run_names_what_a_real_one_removes(host):
    before = host.files()
    planned = remove(check_mode=True).handback
    assert host.files() == before
    assert planned == remove().handback


def test_other_peoples_files_stay_and_are_listed(host):
    theirs = {paths.SUDOERS, paths.CONFIG_DIR / "before-job.sh", paths.RUNNER_FOLDERS.with_name("notes")}
    for path in theirs:
        write(path, "mine\n")
    left = "\n".join(remove().handback.left)
    assert host.files() == theirs
    assert [path for path in theirs if path.name not in left] == []


def test_a_tool_that_pip_installed_stays(host):
    write(paths.TOOL, "#!/usr/bin/python3\n")
    remove()
    assert host.files() == {paths.TOOL}


def test_a_failed_step_skips_no_other_and_keeps_the_record(host, monkeypatch):
    def fail(*_, **__):
        raise XpuciError("The group is locked.")

    monkeypatch.setattr(accounts, "give_back", fail)
    before = host.files()
    removal = remove()
    assert removal.failures == ["The group is locked."]
    assert set(removal.handback.restored) == {step.__name__ for step in STEPS[1:]}
    assert host.files() == before


def test_a_delete_that_fails_is_not_reported_as_done(host, monkeypatch):
    really_remove = untrusted_files.remove

    def remove_but_the_cache(parent, name, **options):
        if os.path.samestat(os.fstat(parent), paths.CACHE_DIR.parent.stat()):
            raise PermissionError("Read-only file system")
        really_remove(parent, name, **options)

    monkeypatch.setattr(untrusted_files, "remove", remove_but_the_cache)
    removal = remove()
    assert removal.failures[0].startswith(f"{paths.CACHE_DIR} could not be deleted")
    assert str(paths.CACHE_DIR) not in removal.handback.removed


def test_the_state_stays_while_it_holds_a_driver_that_could_not_go_back(host):
    KEPT.claim({"libze-intel-gpu1": Claim("0" * 64, before="1.0")})
    removal = remove()
    assert (paths.STATE_DIR / "stack/file").exists()
    assert "it holds the way back" in removal.handback.left[-1]


def test_nothing_goes_while_a_runner_is_registered(host):
    write(paths.REGISTRATIONS / "one.json")
    with pytest.raises(XpuciError, match="runners one are not retired"):
        remove()
    assert paths.RUNNER_UNIT_TEMPLATE.exists()


def test_someones_edit_of_a_file_of_ours_is_kept_and_listed(host):
    files.ensure([File(str(paths.NEEDRESTART_CONFIG), "# Written by xpuci.\nours\n")], lambda: None)
    write(paths.NEEDRESTART_CONFIG, "# Written by xpuci.\nours\nmine\n")
    left = "\n".join(remove().handback.left)
    assert [path.read_text().split()[-1] for path in host.files()] == ["mine"]
    assert str(paths.NEEDRESTART_CONFIG) in left


def test_a_folder_with_someones_mount_in_it_stays_and_is_listed(host, monkeypatch):
    mount = paths.RUNNER_FOLDERS / "one/_work"
    write(mount / "data")
    monkeypatch.setattr(users, "mount_below", lambda place: mount if place in mount.parents else None)
    removal = remove()
    assert host.files() == {mount / "data"}
    assert str(mount) in "\n".join(removal.handback.left)


def test_a_dry_run_does_not_wait_for_an_upgrade(host, monkeypatch):
    monkeypatch.setattr(locks, "_PATIENCE_SECONDS", 0)
    with locks.stack():
        assert remove(check_mode=True).failures == []


@pytest.mark.parametrize("stack", [False, True])
def test_a_host_that_has_nothing_of_ours_gets_nothing_from_a_removal(host, stack):
    remove()
    write(lease.FILE)
    handback = remove(stack).handback
    assert handback.removed + handback.left == []
    assert not paths.STATE_DIR.exists()


def test_only_a_real_run_waits_for_jobs(host):
    remove(check_mode=True)
    assert host.waits == []
    remove()
    assert host.waits == ["removing xpuci"]
