"""Which release a runner gets from site.yml."""

import pytest

from lab.github import RUNNER_VERSION
from lab.github import releases as served
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.github.credential import Credential
from plugins.module_utils.xpuci.spec import release
from plugins.module_utils.xpuci.spec.release import KNOWN_SHA256

NEW = "2.400.0"
OTHER_HASH = "a" * 64
NOT_SELF_UPDATING = [{"ephemeral": True}, {"self_update": False}]


@pytest.mark.parametrize(
    "fields", [{}, {"sha256_checksum": None}, {"temp_download_token": "x", "download_url": "http://127.0.0.1:9/"}]
)
def test_a_new_host_gets_what_github_offers(github, host, fields):
    github.add_release(NEW)
    github.set_download_fields(**fields)
    assert host.site().warnings == []
    assert host.version == NEW


def test_a_server_with_no_list_of_downloads_gets_the_newest_release(github, host):
    github.add_release(NEW)
    github.fail_next(404, "Not Found", matching="/downloads")
    host.site()
    assert host.version == NEW


def test_a_registration_token_gets_the_newest_release_too(github, host):
    github.add_release(NEW)
    assert host.site(host.token_only()).warnings == []
    assert host.version == NEW


def test_the_built_in_release_is_the_last_resort_and_is_named(github, host, sha256, monkeypatch):
    monkeypatch.setitem(KNOWN_SHA256, release.NEWEST_KNOWN, sha256)
    github.fail_next(404, "Not Found", matching="/latest")
    silence, resort = host.site(host.token_only()).warnings
    assert "did not say which runner is the newest" in silence
    assert "the newest that this xpuci knows" in resort
    assert host.version == release.NEWEST_KNOWN


def test_an_archive_that_is_not_the_one_announced_changes_nothing(github, host):
    github.set_download_fields(sha256_checksum=OTHER_HASH)
    with pytest.raises(XpuciError, match="has the SHA-256"):
        host.site()
    assert host.drains == 0
    assert github.runners() == []


@pytest.mark.parametrize("kind", NOT_SELF_UPDATING)
def test_site_installs_a_new_release_after_a_drain_and_keeps_the_identity(github, host, kind):
    host.site(**kind)
    before, at_drain = host.record, []
    github.add_release(NEW)
    host.during_drain = lambda: at_drain.append((host.version, len(list(paths.RUNNER_ARCHIVES.iterdir()))))
    assert host.site(**kind).changes == [f"a: version {RUNNER_VERSION} -> {NEW}"]
    assert at_drain == [(RUNNER_VERSION, 2)], "downloaded before the drain, and installed after it"
    assert host.version == NEW
    assert host.record.identity == before.identity
    assert host.site(**kind).changes == []


@pytest.mark.parametrize("kind", [{}, *NOT_SELF_UPDATING])
def test_a_rerun_with_no_credential_neither_asks_for_a_release_nor_changes_one(github, host, kind):
    host.site(**kind)
    github.add_release(NEW)
    github.calls(reset=True)
    rerun = host.site(Credential(), **kind)
    assert rerun.changes == []
    assert rerun.warnings == []
    assert github.calls() == []


def test_damage_is_mended_from_the_hosts_own_archive_during_an_outage(github, host):
    host.site()
    (paths.runner_folder("a") / "bin/Runner.Worker").unlink()
    github.outage()
    host.site(Credential())
    assert (paths.runner_folder("a") / "bin/Runner.Worker").exists()


def test_a_mirrors_file_of_an_unknown_version_must_be_the_one_on_offer(github, host, archive):
    github.add_release(NEW)
    with pytest.raises(XpuciError, match="in place of the number"):
        host.site(variables={"url": f"file://{archive}"})


def test_silence_about_a_pinned_release_is_not_taken_for_good_news(github, host, sha256):
    github.fail_next(404, "Not Found", matching="/deprecations/")
    [warning] = host.site(variables={"version": RUNNER_VERSION, "sha256": sha256}, self_update=False).warnings
    assert "is pinned" in warning


def test_an_old_release_on_a_mirror_is_warned_of_with_no_api(host, archive, sha256):
    [warning] = host.site(host.token_only(), variables={"url": f"file://{archive}", "sha256": sha256}).warnings
    assert f"Runner {RUNNER_VERSION} is pinned" in warning


@pytest.mark.parametrize("has_api", [True, False])
def test_a_runner_that_registers_again_first_gets_the_newest_release(github, host, has_api):
    """GitHub refuses to register an old version, and a runner that was offline has not updated itself."""
    host.site()
    github.add_release(NEW)
    host.site(None if has_api else host.token_only(), default_labels=False)
    assert host.version == NEW


def test_one_that_has_updated_itself_to_that_release_keeps_its_programs(github, host):
    host.site()
    github.add_release(NEW)
    programs = paths.runner_folder("a") / "bin"
    programs.symlink_to(programs.rename(programs.with_name(f"bin.{NEW}")))
    assert host.site(default_labels=False).changes == ["a: register again at http://github.test/acme/widgets"]


def test_with_a_mirror_site_also_serves_a_runner_that_could_update_itself(github, host):
    mirror = {"url": served.download_url(github.url, "{version}")}
    host.site(variables=mirror)
    github.add_release(NEW)
    assert host.site(variables=mirror).changes == [f"a: version {RUNNER_VERSION} -> {NEW}"]
