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

from lab.kernel_readers import reads
from xpuci import docker_api, docker_clients, docker_storage
from xpuci.cycle import layout, workspace
from xpuci.data_folder import move, places, plan, users
from xpuci.errors import UsageError, XpuciError
from xpuci.provision import package_claims, sources
from xpuci.runner import layout as runner_layout


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Each folder at the top of `tmp_path` whose name ends in `disk` counts as a disk of its own."""
    for name in ("runners/one", "ours", "lent", "disk", "links", "units"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "docker.sock").touch()
    accounts = [
        SimpleNamespace(pw_dir=tmp_path / home, pw_gecos=it) for home, it in [("ours", "xpuci runner"), ("lent", "")]
    ]
    host = SimpleNamespace(disk=tmp_path / "disk", added=[], containers=[], store=[places.DOCKER])
    answers = {"/info": {"Driver": "overlay2"}, "/containers/json": host.containers}

    def disk_of(path):
        return next((part for part in path.parts if part == "disk"), "root")

    monkeypatch.setattr(plan, "_disk", disk_of)
    monkeypatch.setattr(plan, "_file_system", lambda path: "xfs")
    monkeypatch.setattr(plan, "PACKAGES", tmp_path / "packages")
    monkeypatch.setattr(plan.records, "FOLDER", tmp_path / "stack")
    monkeypatch.setattr(places, "LINKS", tmp_path / "links")
    monkeypatch.setattr(layout, "UNITS", tmp_path / "units")
    monkeypatch.setattr(runner_layout, "PARENT", tmp_path / "runners")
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


def refusal(value):
    with pytest.raises(XpuciError) as caught:
        move.ensure(str(value), lambda: pytest.fail("It drained the host first."), check_mode=False)
    return str(caught.value)


@pytest.mark.parametrize(("typed", "cleaned"), [(None, ""), (" ", ""), (" /data//ci/./ \r\n", "/data/ci")])
def test_a_typed_value_is_cleaned(typed, cleaned):
    assert places.clean(typed) == cleaned


@pytest.mark.parametrize(
    "typed", ["data", "/", "~/data", "/data/../etc", "/a\nb", '/a"b', "/%n", "/" + "a" * 300, True]
)
def test_a_value_that_is_no_plain_absolute_path_is_refused(typed):
    with pytest.raises(UsageError, match="xpuci_data_folder"):
        places.clean(typed)


@given(st.lists(st.from_regex("[a-zA-Z0-9 ._@+-]{0,8}[a-z]", fullmatch=True), min_size=1, max_size=4))
def test_cleaning_keeps_a_sound_path(parts):
    assert places.clean(f"/{'//'.join(parts)}/") == f"/{'/'.join(parts)}"


def test_only_what_xpuci_made_moves(host):
    assert moving(host) == ["runners", "packages", "ours"]
    assert "did not install this engine" in staying(host)


def test_with_no_value_and_nothing_moved_nothing_is_done(host):
    assert move.ensure("", lambda: pytest.fail("It drained the host."), check_mode=False) == (False, plan.Plan())


def test_check_mode_names_the_moves_and_writes_nothing(host):
    changed, _ = move.ensure(str(host.disk), lambda: pytest.fail("It drained the host."), check_mode=True)
    assert changed
    assert list(host.disk.iterdir()) == []


def test_our_engine_moves_with_its_containerd_although_a_job_has_a_container(host):
    host.added += ["docker-ce", "containerd.io"]
    host.store.append(docker_storage.CONTAINERD_ROOT / "content")
    host.containers.append({"Names": ["/jobs"], "Labels": {"xpuci.runner": "one"}})
    assert moving(host)[-2:] == ["docker", "containerd"]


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


@reads("data_folder.users.mount_below")
def test_a_folder_with_a_mount_in_it_stays(host):
    assert "something is mounted at /" in plan._why_it_stays(Path("/"), host.disk)


@reads("data_folder.users.process_in")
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
    places.link(tmp_path / "runners").symlink_to(host.disk / "xpuci-runners-0/files")
    assert f"not mounted at {host.disk}" in refusal("")
    assert "not mounted" in move.give_back(check_mode=False).left[0]
    with pytest.raises(XpuciError, match="not mounted"):
        workspace.reclaim(tmp_path / "runners/one", os.getuid(), os.getgid())


@pytest.mark.usefixtures("host")
def test_docker_is_not_stopped_for_a_move_under_someones_build(monkeypatch):
    monkeypatch.setattr(docker_clients, "at_work", lambda: ("docker build (pid 7)",))
    monkeypatch.setattr(move, "systemctl", lambda *_: pytest.fail("It stopped Docker."))
    with pytest.raises(XpuciError, match="would cut off docker build"), move._engine_stopped([places.DOCKER]):
        pass
