"""What xpuci_data_folder would move, and what it refuses. The scenario `lifecycle` moves real mounts."""

import os
import pwd
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import planning
from lab.kernel_readers import reads
from plugins.module_utils.xpuci import data_places, docker_api, docker_clients, docker_storage, paths
from plugins.module_utils.xpuci.cycle import workspace
from plugins.module_utils.xpuci.errors import UsageError, XpuciError
from plugins.module_utils.xpuci.provision import docker_engine, package_claims, sources
from plugins.module_utils.xpuci.provision.data_folder import move, plan, users
from plugins.module_utils.xpuci.steps import data_folder


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Each folder at the top of `tmp_path` whose name ends in `disk` counts as a disk of its own."""
    for name in ("runners/one", "ours", "lent", "disk", "links", "units"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "docker.sock").touch()
    accounts = [
        SimpleNamespace(pw_dir=tmp_path / home, pw_gecos=it) for home, it in [("ours", "xpuci runner"), ("lent", "")]
    ]
    host = SimpleNamespace(disk=tmp_path / "disk", added=[], containers=[], store=[data_places.DOCKER])
    answers = {"/info": {"Driver": "overlay2"}, "/containers/json": host.containers}

    def disk_of(path):
        return next((part for part in path.parts if part == "disk"), "root")

    monkeypatch.setattr(plan, "_disk", disk_of)
    monkeypatch.setattr(plan, "_file_system", lambda path: "xfs")
    monkeypatch.setattr(plan, "PACKAGES", tmp_path / "packages")
    monkeypatch.setattr(plan.stack_records, "FOLDER", tmp_path / "stack")
    monkeypatch.setattr(data_places, "LINKS", tmp_path / "links")
    monkeypatch.setattr(paths, "SYSTEMD_UNITS", tmp_path / "units")
    monkeypatch.setattr(paths, "RUNNER_FOLDERS", tmp_path / "runners")
    monkeypatch.setattr(pwd, "getpwall", lambda: accounts)
    monkeypatch.setattr(docker_api, "SOCKET", str(tmp_path / "docker.sock"))
    monkeypatch.setattr(docker_api, "get", answers.__getitem__)
    monkeypatch.setattr(docker_storage, "folders", lambda: host.store)
    monkeypatch.setattr(users, "any_container_runs", lambda: bool(host.containers))
    monkeypatch.setattr(package_claims, "was_added", lambda name: name in host.added)
    monkeypatch.setattr(sources, "source_file", lambda name: tmp_path / name)
    return host


def moving(host):
    return [it.place.name for it in plan.make(str(host.disk)).moves]


def staying(host):
    return " ".join(plan.make(str(host.disk)).staying)


def lines(work):
    return [change.text for change in work.changes]


def refusal(value):
    [refused] = data_folder.preview(str(value), []).now.refusals
    return refused


@pytest.mark.parametrize(("typed", "cleaned"), [(None, ""), (" ", ""), (" /data//ci/./ \r\n", "/data/ci")])
def test_a_typed_value_is_cleaned(typed, cleaned):
    assert planning.settings(xpuci_data_folder=typed).data_folder == cleaned


@pytest.mark.parametrize(
    "typed", ["data", "/", "~/data", "/data/../etc", "/a\nb", '/a"b', "/%n", "/" + "a" * 300, True]
)
def test_a_value_that_is_no_plain_absolute_path_is_refused(typed):
    with pytest.raises(UsageError, match="xpuci_data_folder"):
        planning.settings(xpuci_data_folder=typed)


@given(st.lists(st.from_regex("[a-zA-Z0-9 ._@+-]{0,8}[a-z]", fullmatch=True), min_size=1, max_size=4))
def test_cleaning_keeps_a_sound_path(parts):
    assert planning.settings(xpuci_data_folder=f"/{'//'.join(parts)}/").data_folder == f"/{'/'.join(parts)}"


def test_only_what_xpuci_made_moves(host):
    assert moving(host) == ["runners", "packages", "ours"]
    assert "did not install this engine" in staying(host)


def test_with_no_value_and_nothing_moved_nothing_is_done(host):
    assert (
        move.ensure(
            "",
            lambda: pytest.fail("It drained the host."),
        )
        == plan.Plan()
    )


def test_a_preview_names_the_moves_and_writes_nothing(host, tmp_path):
    assert f"{tmp_path}/ours to {host.disk}" in lines(data_folder.preview(str(host.disk), []).now)
    assert list(host.disk.iterdir()) == []


def test_our_engine_moves_with_its_containerd_although_a_job_has_a_container(host):
    host.added += ["docker-ce", "containerd.io"]
    host.store.append(docker_storage.CONTAINERD_ROOT / "content")
    host.containers.append({"Names": ["/jobs"], "Labels": {"xpuci.runner": "one"}})
    assert moving(host)[-2:] == ["docker", "containerd"]


def test_a_stopped_engine_whose_images_have_moved_is_not_woken_by_a_question(host, monkeypatch):
    host.added.append("docker.io")
    (copy := host.disk / "xpuci-docker-0/files").mkdir(parents=True)
    data_places.link(data_places.DOCKER).symlink_to(copy)
    asked = []
    monkeypatch.setattr(docker_engine, "_unit", lambda _question, unit: unit == docker_engine.SOCKET)
    monkeypatch.setattr(docker_api, "get", lambda path: asked.append(path) or {"Driver": "overlay2"})
    assert "docker" not in moving(host)
    assert asked == []


def test_someone_elses_containerd_stays(host):
    host.added.append("docker.io")
    host.store.append(docker_storage.CONTAINERD_ROOT / "content")
    assert "containerd" not in moving(host)


def test_our_engine_stays_where_the_admin_put_it(host):
    host.added.append("docker.io")
    host.store[0] = Path("/srv/docker")
    assert "someone chose /srv/docker" in staying(host)


def test_our_engine_stays_off_a_network_disk(host, monkeypatch):
    host.added.append("docker.io")
    monkeypatch.setattr(plan, "_file_system", lambda path: "nfs")
    assert "docker" not in moving(host)


def test_what_a_colleagues_container_runs_from_or_mounts_stays(host, tmp_path):
    host.added.append("docker.io")
    host.containers.append({"Names": ["/notebook"], "Mounts": [{"Source": f"{tmp_path}/ours/.cache"}]})
    assert moving(host) == ["runners", "packages"]
    assert "the container notebook" in staying(host)


@reads("provision.data_folder.users.mount_below")
def test_a_folder_with_a_mount_in_it_stays(host):
    assert "something is mounted at /" in plan._why_it_stays(Path("/"), host.disk)


@reads("provision.data_folder.users.process_in")
def test_a_folder_that_a_process_stands_in_is_not_copied(host, tmp_path):
    with (
        subprocess.Popen(["cat"], cwd=tmp_path / "ours", stdin=subprocess.PIPE) as user,
        pytest.raises(XpuciError, match=f"process {user.pid}"),
    ):
        move._move(plan.Move(tmp_path / "ours", host.disk))
    assert list(host.disk.iterdir()) == []


def test_a_folder_on_the_root_disk_is_refused(host, tmp_path):
    assert "on the root disk" in refusal(tmp_path / "not mounted/ci")


def test_a_folder_whose_entries_others_can_replace_is_refused(host):
    host.disk.chmod(0o775)
    assert "chmod +t" in refusal(host.disk / "ci")


def test_a_disk_that_runs_no_programs_is_refused(host, monkeypatch):
    monkeypatch.setattr(os, "statvfs", lambda path: SimpleNamespace(f_flag=os.ST_NOEXEC))
    assert "noexec" in refusal(host.disk)


def test_a_disk_with_too_little_room_is_refused(host, tmp_path, monkeypatch):
    (tmp_path / "ours/model").write_bytes(os.urandom(2 << 20))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=65 << 20))
    assert "needs 0.1 GiB" in refusal(host.disk)


def test_roots_link_for_a_work_folder_is_refused(host, tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "_ROOT", os.getuid())
    (tmp_path / "runners/one/_work").symlink_to(host.disk)
    assert "set xpuci_data_folder" in refusal("")


def test_a_missing_disk_stops_the_play_the_runner_and_the_removal(host, tmp_path):
    data_places.link(tmp_path / "runners").symlink_to(host.disk / "xpuci-runners-0/files")
    assert f"not mounted at {host.disk}" in refusal("")
    assert "not mounted" in move.give_back(check_mode=False).left[0]
    with pytest.raises(XpuciError, match="not mounted"):
        workspace.reclaim(tmp_path / "runners/one", os.getuid(), os.getgid())


@pytest.mark.usefixtures("host")
def test_docker_is_not_stopped_for_a_move_under_someones_build(monkeypatch):
    monkeypatch.setattr(docker_clients, "at_work", lambda: ("docker build (pid 7)",))
    monkeypatch.setattr(move, "systemctl", lambda *_: pytest.fail("It stopped Docker."))
    with pytest.raises(XpuciError, match="would cut off docker build"), move._engine_stopped([data_places.DOCKER]):
        pass


def test_a_preview_measures_once(host, monkeypatch):
    measured = []
    monkeypatch.setattr(plan, "lack_of_room", lambda moves: measured.append(moves) or [])
    data_folder.preview(str(host.disk), [])
    assert len(measured) == 1


def test_a_preview_names_the_unit_that_mounts_the_folders(host, tmp_path):
    assert f"{tmp_path}/units/{data_places.UNIT} is written" in lines(data_folder.preview(str(host.disk), []).now)


def test_a_preview_names_the_home_of_each_account_that_is_yet_to_be_made(host):
    previewed = data_folder.preview(str(host.disk), ["root", "not-made-yet"])
    assert lines(previewed.with_new_homes) == [f"/home/not-made-yet to {host.disk}, once its account is made"]


def test_the_images_of_an_engine_to_come_move_only_to_a_disk_that_can_hold_them(host, monkeypatch):
    assert lines(data_folder.preview(str(host.disk), []).with_new_engine)[0].startswith("Docker's images to")
    monkeypatch.setattr(plan, "_file_system", lambda path: "nfs")
    assert lines(data_folder.preview(str(host.disk), []).with_new_engine) == []


@pytest.mark.parametrize("commands", [(), ("docker pull (pid 7)",)])
def test_our_running_engine_is_listed_once_and_its_pause_disturbs_whoever_uses_it(host, monkeypatch, commands):
    host.added.append("docker.io")
    monkeypatch.setattr(docker_engine, "look", lambda: docker_engine.Engine(is_running=True, commands=commands))
    previewed = data_folder.preview(str(host.disk), [])
    [pause] = [change for change in previewed.now.changes if change.text.startswith("Docker is stopped")]
    assert pause.disturbs_others is bool(commands)
    assert previewed.with_new_engine.changes == []


def test_a_preview_finds_a_mount_that_has_gone(host, tmp_path):
    (host.disk / "xpuci-runners-0/files").mkdir(parents=True)
    data_places.link(tmp_path / "runners").symlink_to(host.disk / "xpuci-runners-0/files")
    assert any("mounts are put right" in line for line in lines(data_folder.preview(str(host.disk), []).now))


def test_a_record_that_cannot_be_read_is_a_refusal_and_no_failed_read(host):
    plan.HOLDERS.path.parent.mkdir()
    plan.HOLDERS.path.write_text("{")
    assert "cannot be told" in refusal(host.disk)


def test_the_move_itself_refuses_an_unfit_folder_before_the_drain(host, tmp_path):
    with pytest.raises(XpuciError, match="on the root disk"):
        move.ensure(str(tmp_path / "not mounted"), lambda: pytest.fail("It drained the host first."))


@pytest.mark.usefixtures("host_root")
def test_the_move_itself_refuses_a_disk_that_jobs_have_outgrown_since_the_plan(host, monkeypatch):
    def drain():
        monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1))

    with pytest.raises(XpuciError, match="Free some space"):
        move.ensure(str(host.disk), drain)
    assert list(host.disk.iterdir()) == []
