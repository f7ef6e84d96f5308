"""Moving a folder to a data disk and back. The copies are real. A link stands for a mount, which needs root."""

from pathlib import Path

import pytest

from plugins.module_utils.xpuci import data_places, docker_clients, paths, processes
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision.data_folder import move, plan, users


class Host:
    def __init__(self, root, run, systemctl):
        self.disk, self.place, self._run, self.systemctl = root / "disk", paths.RUNNER_FOLDERS, run, systemctl
        self.disk.mkdir(mode=0o755)
        (self.place / "one").mkdir(parents=True)
        (self.place / "one/file").write_text("kept")
        self.drains = 0
        self.pids = []
        # What happens once a command has run for the first time.
        self.after = {}

    def ensure(self, folder):
        return move.ensure(str(folder), self._drain).moves

    def covered(self, place):
        return place.with_name(f"{place.name}.covered")

    def run(self, command, *arguments):
        if command == "mount":
            self._mount(*arguments[1:])
        elif command == "umount":
            self._unmount(arguments[1])
        elif command == "cp":
            arguments = [it.resolve() if isinstance(it, Path) else it for it in arguments]
        # A real sync would wait for all that any other test has written.
        printed = "" if command in ("mount", "umount", "sync") else self._run(command, *arguments)
        self.after.pop(command, lambda: None)()
        return printed

    def run_beneath(self, place, copy, *argv):
        self._unmount(place)
        try:
            return self.run(*argv)
        finally:
            self._mount(copy, place)

    def _mount(self, copy, place):
        place.rename(self.covered(place))
        place.symlink_to(copy)

    def _unmount(self, place):
        place.unlink()
        self.covered(place).rename(place)

    def _drain(self):
        self.drains += 1


@pytest.fixture
def host(host_root, program, monkeypatch):
    wants = paths.SYSTEMD_UNITS / "multi-user.target.wants"
    systemctl = program("systemctl", f'[ $1 != enable ] || {{ mkdir -p {wants}; ln -sf "../$3" {wants}; }}')
    host = Host(host_root, move._run, systemctl)
    monkeypatch.setattr(move, "_run", host.run)
    monkeypatch.setattr(move, "_run_beneath", host.run_beneath)
    monkeypatch.setattr(plan, "_disk", lambda path: next((part for part in path.parts if "disk" in part), "root"))
    monkeypatch.setattr(plan, "_unfit", lambda folder: None)
    monkeypatch.setattr(plan, "_why_it_stays", lambda place, folder: None)
    monkeypatch.setattr(processes, "everyone", lambda: host.pids)
    monkeypatch.setattr(plan, "_own_homes", list)
    monkeypatch.setattr(plan, "_own_engine", lambda staying: [])
    return host


def fail(message="The disk is full."):
    raise XpuciError(message)


def test_the_files_are_on_the_disk_under_their_old_paths_and_take_no_room_on_the_root_disk(host):
    assert host.ensure(host.disk)
    assert (host.place / "one/file").read_text() == "kept"
    assert (host.place / "one/file").resolve().is_relative_to(host.disk)
    assert list(host.covered(host.place).iterdir()) == []


def test_the_mounts_come_back_at_boot_once_the_disk_is_there(host):
    host.ensure(host.disk)
    assert f'"{host.disk}"' in (paths.SYSTEMD_UNITS / data_places.UNIT).read_text()
    assert f"enable --no-reload {data_places.UNIT}" in host.systemctl()


def test_a_rerun_changes_nothing_and_drains_no_more(host):
    host.ensure(host.disk)
    assert not host.ensure(host.disk)
    assert host.drains == 1


def test_a_rerun_mounts_what_someone_has_unmounted(host):
    host.ensure(host.disk)
    host.run("umount", "--lazy", host.place)
    host.ensure(host.disk)
    assert host.drains == 2
    assert (host.place / "one/file").read_text() == "kept"


def test_a_move_to_another_disk_leaves_the_first_with_only_its_owners_files(host, host_root):
    (host.disk / "theirs").touch()
    host.ensure(host.disk)
    host.ensure(host_root / "other-disk")
    assert (host.place / "one/file").resolve().is_relative_to(host_root / "other-disk")
    assert list(host.disk.iterdir()) == [host.disk / "theirs"]


def test_kept_packages_move_and_the_records_beside_them_stay(host):
    plan.PACKAGES.parent.mkdir(parents=True)
    for name in ("driver.deb", "known-good.json"):
        plan.PACKAGES.with_name(name).touch()
    host.ensure(host.disk)
    assert [file.name for file in plan.PACKAGES.iterdir()] == ["driver.deb"]
    assert [file.name for file in plan.PACKAGES.parent.iterdir() if file.is_file()] == ["known-good.json"]


def test_a_copy_that_fails_leaves_the_folder_whole_and_no_litter(host):
    host.after["cp"] = fail
    with pytest.raises(XpuciError, match="The disk is full"):
        host.ensure(host.disk)
    assert (host.place / "one/file").read_text() == "kept"
    assert list(host.disk.iterdir()) == []


def test_a_process_that_enters_during_the_copy_calls_the_move_off(host, spawn):
    host.after["cp"] = lambda: host.pids.append(spawn(["sleep", "60"], cwd=host.place / "one").pid)
    with pytest.raises(XpuciError, match=r"the process \d+ \(sleep\) uses it"):
        host.ensure(host.disk)
    assert data_places.moved() == {}


def test_removal_brings_the_newest_files_back_and_leaves_no_copy_and_no_unit(host):
    host.ensure(host.disk)
    (host.place / "one/file").write_text("newer")
    assert move.give_back(check_mode=False).left == []
    assert (host.place / "one/file").read_text() == "newer"
    assert list(host.disk.iterdir()) == []
    assert [path for path in paths.SYSTEMD_UNITS.rglob("*") if not path.is_dir()] == []


def test_removal_in_check_mode_moves_nothing(host):
    host.ensure(host.disk)
    assert f"{host.place} back from xpuci_data_folder" in move.give_back(check_mode=True).restored
    assert host.place in data_places.moved()


def test_files_that_someone_put_beneath_the_mount_are_neither_merged_nor_deleted(host):
    host.ensure(host.disk)
    (theirs := host.covered(host.place) / "theirs").touch()
    [left] = move.give_back(check_mode=False).left
    assert "theirs beneath its mount" in left
    assert theirs.exists()


@pytest.fixture
def engine(host, host_root, monkeypatch):
    (place := host_root / "var/lib/docker").mkdir(parents=True)
    monkeypatch.setattr(data_places, "ENGINE", {place: "docker.service"})
    monkeypatch.setattr(plan, "make", lambda value: plan.Plan([plan.Move(place, Path(value))]))
    monkeypatch.setattr(users, "any_container_runs", lambda: False)
    monkeypatch.setattr(docker_clients, "at_work", list)
    return place


def test_docker_is_started_again_although_its_move_failed(host, engine):
    host.after["cp"] = fail
    with pytest.raises(XpuciError, match="The disk is full"):
        host.ensure(host.disk)
    assert [call.split()[0] for call in host.systemctl()] == ["stop", "reset-failed", "start"]


def test_docker_does_not_start_without_the_disk_that_holds_its_images(host, engine):
    host.ensure(host.disk)
    drop_in = paths.SYSTEMD_UNITS / "docker.service.d/xpuci-data-folder.conf"
    assert f"Requires={data_places.UNIT}" in drop_in.read_text()


def test_docker_is_not_stopped_under_a_container(host, engine, monkeypatch):
    monkeypatch.setattr(users, "any_container_runs", lambda: True)
    with pytest.raises(XpuciError, match="a container runs"):
        host.ensure(host.disk)
    assert host.systemctl() == []
