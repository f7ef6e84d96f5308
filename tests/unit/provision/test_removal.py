"""Removal's steps together, and xpuci's own files. Each kind of thing has its own tests of giving back."""

import os
import zipfile
from types import SimpleNamespace

import pytest

from xpuci import docker_images, ownership, paths
from xpuci.cycle import layout, locks, service, tree
from xpuci.data_folder import move, places, users
from xpuci.errors import XpuciError
from xpuci.health import requests
from xpuci.ownership import Claim, Handback
from xpuci.provision import accounts, docker_setup, files, last_run, lease, own_files
from xpuci.provision.package_claims import KEPT
from xpuci.provision.removal import Removal
from xpuci.runner import layout as runner_layout
from xpuci.runner import takeover
from xpuci.upgrade import give_back, trial_leftovers

PATHS = {
    paths: "TOOL CONFIG_DIR HOST_CONFIG ENVIRONMENTS KEPT_IMAGES COMPILER_LINK STATE_DIR CACHE_DIR",
    layout: "SETTINGS DRAINS HOLD LOCKS SCRIPTS TEMPLATE NEEDRESTART UNATTENDED_UPGRADES",
    runner_layout: "PARENT RECORDS",
    files: "SUDOERS EDITED",
    last_run: "SPARE",
    lease: "FILE",
    own_files: "_ONEAPI_SCRIPT",
    places: "LINKS",
    requests: "FOLDER",
}
STEPS = (accounts, takeover, docker_images, move, docker_setup, trial_leftovers, give_back)


def write(path, text="# Written by xpuci.\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def host(tmp_path, monkeypatch):
    for module, names in PATHS.items():
        for name in names.split():
            monkeypatch.setattr(module, name, tmp_path / getattr(module, name).relative_to("/"))
    monkeypatch.setattr(ownership, "FOLDER", paths.STATE_DIR / "owned")
    monkeypatch.setattr(service, "systemctl", lambda *_: "")
    for step in STEPS:
        monkeypatch.setattr(step, "give_back", lambda *_, step=step, **__: Handback(restored=[step.__name__]))
    for path in (layout.TEMPLATE, layout.NEEDRESTART, files.SUDOERS, layout.SETTINGS, paths.HOST_CONFIG, lease.FILE):
        write(path)
    for folder in (layout.SCRIPTS, paths.CACHE_DIR, paths.STATE_DIR / "stack"):
        write(folder / "file")
    paths.TOOL.parent.mkdir()
    zipfile.ZipFile(paths.TOOL, "w").close()
    return SimpleNamespace(
        files=lambda: {path for path in tmp_path.rglob("*") if path.is_file() and path.parent != layout.LOCKS}
    )


def remove(stack=True, check_mode=False):
    removal = Removal(stack, None, "", check_mode)
    removal.run()
    return removal


def test_with_the_stack_no_file_of_ours_is_left(host):
    removal = remove()
    assert host.files() == set()
    assert not paths.STATE_DIR.exists()
    assert removal.handback.left == []


def test_without_the_stack_the_tool_and_the_state_stay_and_are_listed(host):
    removal = remove(stack=False)
    assert not layout.TEMPLATE.exists()
    assert paths.TOOL.exists()
    assert str(paths.STATE_DIR) in removal.handback.left[-1]


def test_a_dry_run_names_what_a_real_one_removes(host):
    before = host.files()
    planned = remove(check_mode=True).handback
    assert host.files() == before
    assert planned == remove().handback


def test_other_peoples_files_stay_and_are_listed(host):
    theirs = {files.SUDOERS, paths.CONFIG_DIR / "before-job.sh", runner_layout.PARENT.with_name("notes")}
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
    really_remove = tree.remove

    def remove_but_the_cache(parent, name, **options):
        if os.path.samestat(os.fstat(parent), paths.CACHE_DIR.parent.stat()):
            raise PermissionError("Read-only file system")
        really_remove(parent, name, **options)

    monkeypatch.setattr(tree, "remove", remove_but_the_cache)
    removal = remove()
    assert removal.failures[0].startswith(f"{paths.CACHE_DIR} could not be deleted")
    assert str(paths.CACHE_DIR) not in removal.handback.removed


def test_the_state_stays_while_it_holds_a_driver_that_could_not_go_back(host):
    KEPT.claim({"libze-intel-gpu1": Claim("0" * 64, before="1.0")})
    removal = remove()
    assert (paths.STATE_DIR / "stack/file").exists()
    assert "it holds the way back" in removal.handback.left[-1]


def test_nothing_goes_while_a_runner_is_registered(host):
    write(runner_layout.RECORDS / "one.json")
    with pytest.raises(XpuciError, match="runners one are not retired"):
        remove()
    assert layout.TEMPLATE.exists()


def test_someones_edit_of_a_file_of_ours_is_kept_and_listed(host):
    files.ensure([files.File(layout.NEEDRESTART, "# Written by xpuci.\nours\n")], lambda: None, check_mode=False)
    write(layout.NEEDRESTART, "# Written by xpuci.\nours\nmine\n")
    left = "\n".join(remove().handback.left)
    assert [path.read_text().split()[-1] for path in host.files()] == ["mine"]
    assert str(layout.NEEDRESTART) in left


def test_a_folder_with_someones_mount_in_it_stays_and_is_listed(host, monkeypatch):
    mount = runner_layout.PARENT / "one/_work"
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
