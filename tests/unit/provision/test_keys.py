"""Signing keys that gpg really made, and that have really expired."""

import os
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from lab import planning
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import keys, sources
from plugins.module_utils.xpuci.spec import own_sources, source_entries
from plugins.module_utils.xpuci.spec.apt_source import Source
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.plugin_utils.plan import sources as planned_sources

LONG_AGO = "--faked-system-time=20200101T000000!"


class Vendor:
    def __init__(self, home):
        self.home, self.file = home, home / "published"

    def gpg(self, *arguments):
        command = ["gpg", "--batch", "--homedir", self.home, "--passphrase=", "--status-fd=1", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout

    def make_key(self, lifetime, uses="sign"):
        said = self.gpg(LONG_AGO, "--yes", "--quick-generate-key", "vendor", "ed25519", uses, lifetime)
        return said.partition("KEY_CREATED")[2].split()[1]

    def export(self, path, *fingerprints):
        path.parent.mkdir(exist_ok=True)
        self.gpg("--yes", "--output", path, "--export", *fingerprints)

    def source(self, *allowed):
        return Source(
            "oneapi", "file:///repo", "all", "main", self.file.as_uri(), [*allowed], "oneapi_key_fingerprints"
        )


@pytest.fixture(autouse=True)
def apt_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(source_entries, "APT", tmp_path)


@pytest.fixture
def vendor():
    # Not tmp_path, which may be too long for the agent's socket.
    with tempfile.TemporaryDirectory() as home:
        yield Vendor(Path(home))
        subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], timeout=60, check=True)


@pytest.fixture
def expired(vendor):
    """A source that was set up while its key was valid."""
    key = vendor.make_key("never")
    vendor.export(vendor.file, key)
    source = vendor.source(key)
    ensure(source)
    vendor.gpg("--faked-system-time=20200201T000000!", "--quick-set-expire", key, "10d")
    vendor.export(vendor.file, key)
    vendor.export(sources.keyring("oneapi"), key)
    return source


def ensure(source):
    work = sources.ensure([source], [])
    assert work.warnings == []
    return work.changes


def plan(source):
    installed = Installed(dict.fromkeys(own_sources.TOOLS, "1"))
    return planned_sources.work(planning.host(installed=installed, own_sources=sources.find()).facts, [source])


def trusted():
    return keys.read(sources.keyring("oneapi"))


def test_an_expired_key_is_refused_on_a_first_run_with_what_to_set(vendor, tmp_path):
    old, new = vendor.make_key("10d"), vendor.make_key("never")
    vendor.export(vendor.file, old, new)
    with pytest.raises(XpuciError) as refusal:
        ensure(vendor.source(old))
    assert f"{old} (expired on 2020-01-11), {new}" in str(refusal.value)
    assert "oneapi_key_url" in str(refusal.value)
    assert "add it to oneapi_key_fingerprints" in str(refusal.value)
    assert list(tmp_path.iterdir()) == []


def test_a_key_whose_signing_subkey_has_expired_is_refused(vendor):
    key = vendor.make_key("never", uses="cert")
    vendor.gpg(LONG_AGO, "--quick-add-key", key, "ed25519", "sign", "10d")
    vendor.export(vendor.file, key)
    with pytest.raises(XpuciError, match="signing subkey has expired"):
        ensure(vendor.source(key))


def test_the_plan_names_a_key_that_has_expired_and_has_it_fetched_again(expired):
    work = plan(expired)
    assert work.changes == []
    assert work.is_due
    assert "expired on 2020-02-11" in work.warnings[0]


def test_a_lost_keyring_is_planned_and_fetched_again(vendor):
    key = vendor.make_key("never")
    vendor.export(vendor.file, key)
    ensure(vendor.source(key))
    sources.keyring("oneapi").unlink()
    planned = plan(vendor.source(key)).changes
    assert [change.text for change in planned] == [f"{sources.keyring('oneapi')} is fetched again"]
    assert ensure(vendor.source(key)) == planned
    assert trusted() == [keys.Key(key, None)]


def test_a_key_that_expires_later_is_a_warning_and_no_change(expired):
    work = sources.ensure([expired], [])
    assert work.changes == []
    [warning] = work.warnings
    assert "expired on 2020-02-11" in warning
    assert "add it to oneapi_key_fingerprints" in warning


def test_a_key_that_the_vendor_has_extended_is_renewed(vendor, expired):
    [key] = expired.key_fingerprints
    vendor.gpg("--quick-set-expire", key, "1y")
    vendor.export(vendor.file, key)
    ensure(expired)
    assert trusted() == [keys.Key(key, None)]


def test_the_new_fingerprint_is_the_cure_and_the_next_run_fetches_nothing(vendor, expired):
    [old], new = expired.key_fingerprints, vendor.make_key("never")
    vendor.export(vendor.file, old, new)
    mended = replace(expired, key_fingerprints=[old, new])
    ensure(mended)
    assert trusted() == [keys.Key(new, None)]
    vendor.file.unlink()
    assert not plan(mended).is_due
    assert ensure(mended) == []


def test_a_missing_gpg_is_not_taken_for_a_file_with_no_key(vendor, tmp_path, monkeypatch):
    vendor.file.write_text("<html>")
    with pytest.raises(XpuciError, match="holds no key"):
        ensure(vendor.source("A" * 40))
    with monkeypatch.context() as patch:
        patch.setitem(os.environ, "PATH", str(tmp_path))
        with pytest.raises(XpuciError, match="gpg did not run"):
            ensure(vendor.source("A" * 40))


def test_a_step_that_fails_takes_back_the_source_and_the_key_that_it_wrote(vendor):
    key = vendor.make_key("never")
    vendor.export(vendor.file, key)

    def step():
        with sources.undone_on_failure():
            assert ensure(vendor.source(key))
            raise XpuciError("The repository has no such version.")

    with pytest.raises(XpuciError, match="no such version"):
        step()
    assert not sources.source_file("oneapi").exists()
    assert not sources.keyring("oneapi").exists()
    assert sources.LEDGER.read() == {}
