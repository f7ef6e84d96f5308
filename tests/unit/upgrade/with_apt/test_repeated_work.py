"""Within one run, a file is hashed once and apt's lists are fetched once, unless something has changed."""

import os
import random

import pytest

from lab.stack_host import RUNTIME
from lab.vendors.deb import Package
from plugins.module_utils.xpuci import download, process
from plugins.module_utils.xpuci.provision import apt_lists, deb_links, lease
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec.lease import Run
from plugins.module_utils.xpuci.upgrade import deb_cache


@pytest.fixture
def file(host, monkeypatch):
    """The SHA-256 of a file that an earlier process of this run has fetched."""
    prepared = host.prepare()
    monkeypatch.setattr(deb_cache, "_verified", {})
    deb_cache.take_as_verified(prepared.verified_files)
    return prepared.plan.target.files[RUNTIME]


def test_a_file_that_this_run_has_hashed_is_not_read_again(file, monkeypatch):
    monkeypatch.setattr(download, "digest", pytest.fail)
    assert deb_cache.is_sound(file)


def test_a_write_that_keeps_the_files_size_and_date_is_found(file):
    path = deb_cache.path(file)
    before = path.stat()
    path.write_bytes(bytes(before.st_size))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not deb_cache.is_sound(file)


def test_a_file_that_others_may_write_to_is_hashed_each_time(file, monkeypatch):
    deb_cache.path(file).chmod(0o666)
    assert deb_cache.is_sound(file)
    monkeypatch.setattr(download, "digest", lambda _path: "another")
    assert not deb_cache.is_sound(file)


@pytest.fixture
def is_fetched(host, monkeypatch):
    """Gives a function that has a new step update apt's lists, and says whether apt ran. One step has done so."""
    commands, run = [], process.run
    monkeypatch.setattr(process, "run", lambda command, **options: commands.append(command) or run(command, **options))

    def update():
        commands.clear()
        Apt().update()
        return bool(commands)

    lease.acquire(Run("controller", 1), None)
    assert update()
    return update


def test_a_later_step_of_the_run_uses_the_same_lists(is_fetched):
    assert not is_fetched()


def test_a_new_source_is_fetched(host, is_fetched):
    host.add_ppa()
    assert is_fetched()


def test_the_next_run_fetches_the_lists_again(is_fetched):
    lease.acquire(Run("controller", 2), instead_of=Run("controller", 1))
    assert is_fetched()


def test_lists_are_fetched_again_after_a_long_wait(is_fetched):
    os.utime(apt_lists.NOTE, (0, 0))
    assert is_fetched()


def test_an_update_that_had_trouble_is_repeated(host, is_fetched):
    (host.root / "etc/apt/sources.list").write_text(f"deb [trusted=yes] {host.url('gone')} lab main\n")
    is_fetched()
    assert is_fetched()


def test_a_note_of_another_release_spares_nothing_and_stops_nothing(is_fetched):
    apt_lists.NOTE.write_text('{"schema": 99}')
    assert is_fetched()
    assert not is_fetched()


def offer(host, source, content):
    host.publish(source, Package("libbig1", "1:2.0", files={"usr/lib/libbig.so": content}))
    Apt().update()
    [built] = (host.root / source / "pool").rglob("*.deb")
    return download.digest(built)


def test_a_file_from_apt_is_kept_under_its_true_hash_without_being_read_again(host, monkeypatch):
    sha256 = offer(host, "one", b"code")
    with monkeypatch.context() as patch:
        patch.setattr(download, "digest", pytest.fail)
        assert deb_cache.fetch_from_apt({"libbig1": "1:2.0"}, Apt()) == {"libbig1": sha256}
    assert download.digest(deb_cache.path(sha256)) == sha256


@pytest.mark.parametrize("trust", ["trusted=yes", "allow-insecure=yes"])
def test_of_two_files_with_one_version_the_hash_is_that_of_the_one_which_apt_fetched(host, trust):
    offer(host, "one", b"code")
    (host.root / "etc/apt/sources.list.d/one.list").write_text(f"deb [{trust}] {host.url('one')} lab main\n")
    offer(host, "two", b"edoc")
    [sha256] = deb_cache.fetch_from_apt({"libbig1": "1:2.0"}, Apt()).values()
    assert download.digest(deb_cache.path(sha256)) == sha256


def test_a_large_file_is_linked_under_the_name_that_apt_looks_for(host, tmp_path):
    offer(host, "one", random.Random(0).randbytes(5 << 20))
    files = [deb_cache.path(it) for it in deb_cache.fetch_from_apt({"libbig1": "1:2.0"}, Apt()).values()]
    apts_name = host.run(f"cd {tmp_path}; apt-get download --print-uris libbig1").split()[1]
    with deb_links.in_a_cache(files) as cache:
        assert (cache / apts_name).readlink() == files[0]
    assert not cache.exists()
