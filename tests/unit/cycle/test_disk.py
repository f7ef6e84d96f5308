"""Which disks are watched, and what is pruned from them. The engine is a server of the test's own."""

import hashlib
import json
import os
import pwd
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci import docker_api, docker_images, docker_storage, paths, process, store
from plugins.module_utils.xpuci.cycle import after_job, disk, job_claims, locks
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.smoke import image as smoke_image
from plugins.module_utils.xpuci.spec.config import HostConfig

ROOMY, CROWDED, FULL = disk.Usage(10, 100), disk.Usage(70, 100), disk.Usage(99, 1)
# As containerd 1.7 prints it.
PLUGINS = """\
Type:          io.containerd.snapshotter.v1
ID:            overlayfs
Platforms:     linux/amd64
Exports:
               root      {0}/snapshots

Type:          io.containerd.content.v1
ID:            content
Exports:
               root      {0}/content
"""


def identity(content):
    return f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"


class Engine:
    """The part of Docker's API that xpuci uses. The scenario `lifecycle` has the real one."""

    def __init__(self, root):
        self.info = {"DockerRootDir": str(root), "Driver": "overlay2", "DriverStatus": None}
        self.images, self.containers, self.status = {}, [], 200
        # For each entry of the build cache: when it was made, and the image that has its layer.
        self.build_cache = {}

    def add(self, content, *names, layers=None, **fields):
        """A name moves to the image that gets it last."""
        for image in self.images.values():
            image["RepoTags"] = [name for name in image["RepoTags"] if name not in names]
        new = {"Id": identity(content), "RepoTags": [], "Created": len(self.images), "Labels": None, **fields}
        image = self.images.setdefault(new["Id"], {**new, "RootFS": {"Layers": layers or [content]}})
        image["RepoTags"] += names

    def has(self, content):
        return identity(content) in self.images

    def answer(self, method, path):
        path, _, query = unquote(path).removeprefix("/v1.44").partition("?")
        if path == "/build/prune":
            [entry] = json.loads(query.removeprefix("filters="))["id"]
            return 200, self.build_cache.pop(entry)
        if path == "/system/df":
            entries = self.build_cache.items()
            return 200, {
                "BuildCache": [{"ID": it, "CreatedAt": at, "Shared": self.has(of)} for it, (at, of) in entries]
            }
        lists = {"/info": self.info, "/images/json": list(self.images.values()), "/containers/json": self.containers}
        if path in lists:
            return self.status, lists[path]
        name = path.removeprefix("/images/").removesuffix("/json")
        [image] = [it for it in self.images.values() if name in (it["Id"], *it["RepoTags"])]
        if method == "DELETE":
            if any(it.get("ParentId") == image["Id"] for it in self.images.values()) or image.get("stuck"):
                return 409, {"message": "conflict"}
            image["RepoTags"] = [other for other in image["RepoTags"] if other != name]
            if not image["RepoTags"]:
                del self.images[image["Id"]]
        return 200, image


@pytest.fixture
def host(host_root, tmp_path, monkeypatch):
    for name in ("home/cache", "data root", "image store/snapshots", "image store/content"):
        (tmp_path / name).mkdir(parents=True)
    account = SimpleNamespace(pw_name="u", pw_uid=1000, pw_dir=str(tmp_path / "home"), pw_gecos="xpuci runner")
    runner = SimpleNamespace(
        name="one",
        folder=tmp_path / "home",
        account=account,
        settings=SimpleNamespace(caches=["cache"], prune_above_percent=65, min_free_gib=10),
        host=SimpleNamespace(docker=True, seats=[SimpleNamespace(user="u")]),
    )
    engine = Engine(tmp_path / "data root")
    host = SimpleNamespace(runner=runner, engine=engine, usage={}, rest=ROOMY)

    def run(argv, **_):
        reaches_containerd = argv[:3] == ["ctr", "--address", "/run/own.sock"]
        return process.Result(0, PLUGINS.format(tmp_path / "image store") if reaches_containerd else "", "")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, document = engine.answer(self.command, self.path)
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        def do_POST(self):
            self.do_GET()

        def do_DELETE(self):
            self.do_GET()

    monkeypatch.setattr(pwd, "getpwnam", lambda user: account)
    monkeypatch.setattr(disk, "usage", lambda path: host.usage.get(getattr(path, "name", None), host.rest))
    monkeypatch.setattr(process, "run", run)
    # A socket's path may have only about a hundred characters.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(docker_api, "SOCKET", "engine.sock")
    with socketserver.UnixStreamServer("engine.sock", Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        server.shutdown()


def use_containerd(host, address="/run/own.sock"):
    host.engine.info["Driver"] = "overlayfs"
    host.engine.info["DriverStatus"] = [["driver-type", "io.containerd.snapshotter.v1"]]
    host.engine.info["Containerd"] = {"Address": address}


def cache_entry(host, name, days):
    (host.runner.folder / "cache" / name).mkdir()
    os.utime(host.runner.folder / "cache" / name, (time.time() - days * 86400,) * 2)


def cached(host):
    return sorted(path.name for path in (host.runner.folder / "cache").iterdir())


def note(host, content, name, kind="new"):
    with (host.runner.folder / job_claims.NOTES).open("a") as notes:
        notes.write(f"{kind} {identity(content)} {name}\n")


def job_brings(host, content, name, **fields):
    after_job.begin(host.runner)
    host.engine.add(content, docker_images.as_listed(name), **fields)
    note(host, content, name)
    job_claims.settle(host.runner)


def prune(host):
    """Return the log."""
    log = []
    host.rest = FULL
    disk.make_room(host.runner, log.append)
    return "\n".join(log)


def test_an_image_that_a_job_brought_is_removed_and_named_in_the_log(host):
    job_brings(host, "a", "docker.io/library/debian")
    assert "Removed the image debian:latest" in prune(host)
    assert not host.engine.has("a")


def test_with_no_record_every_image_stays(host):
    host.engine.add("never pushed", "mine:1")
    host.engine.add("dangling")
    prune(host)
    assert len(host.engine.images) == 2


def test_an_image_that_someone_else_made_during_the_job_stays(host):
    after_job.begin(host.runner)
    host.engine.add("theirs", "mine:1", "jobs-name:1")
    note(host, "theirs", "jobs-name:1", kind="named")
    job_claims.settle(host.runner)
    assert docker_images.LEDGER.read() == {}


def test_a_note_cannot_claim_an_image_from_before_the_job(host):
    host.engine.add("theirs", "mine:1")
    job_brings(host, "theirs", "mine:1")
    assert docker_images.LEDGER.read() == {}


def test_someone_elses_name_stays_theirs_when_a_job_pulls_a_newer_image_of_it(host):
    host.engine.add("old", "base:latest")
    job_brings(host, "new", "base")
    prune(host)
    assert host.engine.has("old")
    assert host.engine.has("new")


def test_our_image_is_removed_after_its_name_has_moved_on(host):
    job_brings(host, "old", "base")
    host.engine.add("theirs", "base:latest")
    prune(host)
    assert list(host.engine.images) == [identity("theirs")]


def test_our_image_that_someone_deleted_and_pulled_again_is_theirs(host):
    job_brings(host, "a", "base")
    host.engine.images.clear()
    after_job.begin(host.runner)
    host.engine.add("a", "base:latest")
    prune(host)
    assert host.engine.has("a")


USES = {
    "someone else named it mine:1": lambda engine: engine.add("a", "mine:1"),
    "a container uses it": lambda engine: engine.containers.append({"ImageID": identity("a")}),
    "child:1 is built on it": lambda engine: engine.add("b", "child:1", layers=["a", "b"]),
    "relabelled:1 is built on it": lambda engine: engine.add("b", "relabelled:1", layers=["a"], ParentId=identity("a")),
    "it has the label xpuci.keep": lambda engine: engine.images[identity("a")].update(Labels={"xpuci.keep": ""}),
}


@pytest.mark.parametrize("reason", USES)
def test_our_image_stays_once_someone_else_relies_on_it(host, reason):
    job_brings(host, "a", "base:1")
    USES[reason](host.engine)
    prune(host)
    assert "base:1" in host.engine.images[identity("a")]["RepoTags"]
    [left] = docker_images.give_back(check_mode=False).left
    assert left.endswith(reason)


def test_an_image_in_smoke_images_outlasts_pruning_and_goes_at_removal(host):
    job_brings(host, "a", "intel/sglang")
    store.save(paths.KEPT_IMAGES, 1, {"names": ["docker.io/intel/sglang"]})
    prune(host)
    assert docker_images.give_back(check_mode=True).removed == ["the image intel/sglang:latest"]
    assert host.engine.has("a")
    docker_images.give_back(check_mode=False)
    assert not host.engine.has("a")


def test_an_image_that_the_check_pulled_is_ours(host, monkeypatch):
    def docker(argv, **_):
        if argv[1] == "pull":
            host.engine.add("a", argv[-1])
        return process.Result(0 if host.engine.has("a") else 1, "", "")

    monkeypatch.setattr(process, "run", docker)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    host.engine.add("theirs", "mine:1")
    smoke_image.obtain("base:1", SimpleNamespace(host=HostConfig(), environment={}, user=None))
    assert docker_images.foreign() == ["mine:1"]


def test_the_steps_of_a_legacy_build_go_with_it_and_its_base_stays(host):
    host.engine.add("base")
    after_job.begin(host.runner)
    host.engine.add("step", layers=["base", "step"], ParentId=identity("base"))
    host.engine.add("top", "built:1", layers=["base", "step", "top"], ParentId=identity("step"))
    note(host, "top", "built:1")
    job_claims.settle(host.runner)
    prune(host)
    assert list(host.engine.images) == [identity("base")]


def test_only_the_build_cache_that_the_job_made_for_an_image_goes_with_it(host):
    job_brings(host, "a", "built:1")
    host.engine.add("theirs", "mine:1")
    now = time.strftime("%Y-%m-%dT%H:%M:%S.5Z", time.gmtime())
    others = {"reused": ("2020-01-01T00:00:00Z", "a"), "of their image": (now, "theirs"), "of no image": (now, "")}
    host.engine.build_cache = {"ours": (now, "a"), **others}
    prune(host)
    assert host.engine.build_cache == others


def test_an_image_that_cannot_be_removed_is_logged_and_spares_no_other(host):
    job_brings(host, "a", "stuck:1", stuck=True)
    job_brings(host, "b", "other:1")
    assert "Left the image stuck:1" in prune(host)
    assert not host.engine.has("b")


def test_an_image_that_someone_builds_under_our_name_during_the_pruning_stays(host):
    job_brings(host, "a", "first:1")
    job_brings(host, "b", "app:1")
    host.rest = FULL
    disk.make_room(host.runner, lambda line: "first:1" in line and host.engine.add("never pushed", "app:1"))
    assert host.engine.has("never pushed")


def test_pruning_takes_the_oldest_image_and_stops_when_there_is_room(host, monkeypatch):
    job_brings(host, "old", "old:1")
    job_brings(host, "new", "new:1")
    monkeypatch.setattr(disk, "usage", lambda path: CROWDED if len(host.engine.images) > 1 else ROOMY)
    disk.make_room(host.runner, print)
    assert list(host.engine.images) == [identity("new")]


def test_a_damaged_record_keeps_the_images_and_still_lets_caches_be_trimmed(host):
    job_brings(host, "a", "base")
    cache_entry(host, "old", 30)
    docker_images.LEDGER.path.write_text("[]")
    assert "is damaged" in prune(host)
    assert host.engine.has("a")
    assert cached(host) == []


def test_images_are_claimed_late_when_docker_is_down_as_the_job_ends(host):
    after_job.begin(host.runner)
    host.engine.add("a", "base:1")
    note(host, "a", "base:1")
    host.engine.status = 500
    with pytest.raises(XpuciError):
        job_claims.settle(host.runner)
    host.engine.status = 200
    job_claims.settle(host.runner)
    assert docker_images.foreign() == []


@pytest.mark.parametrize("kind", ["link", "pipe", "too long"])
def test_notes_that_are_no_ordinary_short_file_claim_nothing(host, tmp_path, kind):
    after_job.begin(host.runner)
    host.engine.add("a", "base:1")
    notes, line = host.runner.folder / job_claims.NOTES, f"new {identity('a')} base:1\n"
    if kind == "link":
        (tmp_path / "elsewhere").write_text(line)
        notes.symlink_to(tmp_path / "elsewhere")
    elif kind == "pipe":
        os.mkfifo(notes)
    else:
        notes.write_text("\n" * job_claims.MAX_NOTES_BYTES + line)
    job_claims.settle(host.runner)
    assert docker_images.foreign() == ["base:1"]


@given(st.binary(), st.from_regex(r"[!-~]{1,40}", fullmatch=True))
def test_a_note_is_read_whatever_comes_before_it(noise, name):
    arrivals = job_claims.parse(noise + f"\nnew {identity('a')} {name}\nnew {identity('b')} cut-short".encode())
    assert arrivals == [docker_images.Arrival(identity("a"), name, is_new=True)]


@pytest.mark.parametrize(
    ("typed", "listed"),
    [
        ("debian", "debian:latest"),
        ("index.docker.io/library/debian:13", "debian:13"),
        ("library/a/b", "library/a/b:latest"),
        ("registry:5000/app", "registry:5000/app:latest"),
        ("docker.io/intel/app:1@sha256:0f", "intel/app@sha256:0f"),
    ],
)
def test_a_name_is_spelt_as_the_engine_lists_it(typed, listed):
    assert docker_images.as_listed(typed) == listed


def test_nothing_is_pruned_while_a_job_runs(host):
    job_brings(host, "a", "base")
    with locks.running_job():
        prune(host)
    assert host.engine.has("a")


def test_a_crowded_disk_loses_only_old_cache_entries(host):
    cache_entry(host, "old", 30)
    cache_entry(host, "recent", 1)
    host.rest = CROWDED
    disk.make_room(host.runner, print)
    assert cached(host) == ["recent"]


def test_pruning_that_did_not_help_is_not_repeated_at_once(host):
    host.rest = CROWDED
    disk.make_room(host.runner, print)
    job_brings(host, "a", "base")
    disk.make_room(host.runner, print)
    assert host.engine.has("a")


def test_in_someone_elses_home_only_what_a_job_added_is_trimmed(host):
    host.runner.account.pw_gecos = "A Colleague"
    cache_entry(host, "from before", 30)
    after_job.begin(host.runner)
    cache_entry(host, "the job's", 30)
    job_claims.settle(host.runner)
    cache_entry(host, "from between two jobs", 30)
    prune(host)
    assert cached(host) == ["from before", "from between two jobs"]


@pytest.mark.parametrize("linked", ["cache", "cache/pip"])
def test_a_cache_behind_a_link_is_not_trimmed(host, tmp_path, linked):
    host.runner.settings.caches = ["cache/pip"]
    (tmp_path / "outside/cache/pip/entry").mkdir(parents=True)
    if linked == "cache":
        (tmp_path / "home/cache").rmdir()
    (tmp_path / "home" / linked).symlink_to(tmp_path / "outside" / linked)
    prune(host)
    assert (tmp_path / "outside/cache/pip/entry").exists()


@pytest.mark.parametrize("folder", ["data root", "snapshots", "content"])
def test_each_disk_that_the_engine_names_is_pruned_and_required(host, folder):
    use_containerd(host)
    job_brings(host, "a", "base")
    host.usage[folder] = FULL
    disk.make_room(host.runner, print)
    assert not host.engine.has("a")
    with pytest.raises(XpuciError, match=f"/{folder} has 1.0 GiB free.*may not delete other images"):
        disk.require_room_under(host.runner, disk.watched_folders(host.runner))


def test_containerds_disk_does_not_count_while_docker_keeps_its_own_images(host):
    host.engine.info["Containerd"] = {"Address": "/run/own.sock"}
    assert "snapshots" not in [folder.name for folder in disk.watched_folders(host.runner)]


def test_a_containerd_that_cannot_be_asked_is_watched_at_its_default(host, tmp_path):
    use_containerd(host, "/run/other.sock")
    assert docker_storage.folders() == [tmp_path / "data root", docker_storage.CONTAINERD_ROOT]


def test_a_failing_engine_is_not_taken_for_one_with_room(host):
    host.engine.status = 500
    with pytest.raises(XpuciError, match="Docker does not answer: HTTP 500"):
        docker_storage.folders()


def test_caches_are_trimmed_although_the_engine_is_down(host, tmp_path):
    (tmp_path / "engine.sock").unlink()
    cache_entry(host, "recent", 1)
    prune(host)
    assert cached(host) == []
