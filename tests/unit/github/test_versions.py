"""Which release a runner gets: from site.yml, and from its supervisor when nobody runs site.yml."""

import hashlib
import json
import shutil
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.github import RUNNER_VERSION
from lab.github import releases as served
from xpuci import download
from xpuci.errors import UsageError, XpuciError
from xpuci.github import releases
from xpuci.github.credential import Credential
from xpuci.runner import folder, layout, release, upkeep
from xpuci.runner.release import KNOWN_SHA256, Release

NEW = "2.400.0"
MIRROR = "https://mirror.example.org"
OTHER_HASH = "a" * 64
NOT_SELF_UPDATING = [{"ephemeral": True}, {"self_update": False}]


@pytest.fixture
def archive(github, tmp_path):
    return tmp_path / served.archive_name(RUNNER_VERSION)


@pytest.fixture
def sha256(archive):
    return hashlib.sha256(archive.read_bytes()).hexdigest()


@pytest.fixture
def mirror(tmp_path, archive):
    """It holds the stand-in's first release, and no later one."""
    return {"url": f"file://{tmp_path}/{served.archive_name('{version}')}"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (("",), None),
        ((" Latest ",), None),
        (("", "", f"{MIRROR}/runner-{{version}}.tar.gz"), None),
        (("", "", f"{MIRROR}/runner.tar.gz"), None),
        ((" V2.338.2",), Release("2.338.2", KNOWN_SHA256["2.338.2"], release.address_at_github("2.338.2"))),
        (
            ("", KNOWN_SHA256["2.338.0"]),
            Release("2.338.0", KNOWN_SHA256["2.338.0"], release.address_at_github("2.338.0")),
        ),
        (("2.1.0", f"SHA256:{OTHER_HASH}", f"{MIRROR}/{{version}}"), Release("2.1.0", OTHER_HASH, f"{MIRROR}/2.1.0")),
        (("", OTHER_HASH, f"{MIRROR}/own.tar.gz"), Release("", OTHER_HASH, f"{MIRROR}/own.tar.gz")),
    ],
)
def test_what_pins_a_release(given, expected):
    assert release.parse(*given).pinned == expected


def test_a_mirrors_file_of_one_version_pins_that_version():
    address = f"{MIRROR}/actions-runner-linux-x64-2.338.0.tar.gz"
    assert release.parse("", "", address).pinned == Release("2.338.0", KNOWN_SHA256["2.338.0"], address)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (("newest",), "Give a release"),
        (("2.1.0",), "none is built in"),
        (("", "abc"), "not 64 hexadecimal digits"),
        (("", OTHER_HASH), "Set actions_runner_version too"),
        (("", "", "ftp://mirror"), "http, https or file"),
        (("", "", "https://mirror.example.org/${version}.tar.gz"), "may have braces only as"),
        (("", "", "https://mirror.example.org/{VERSION}.tar.gz"), "may have braces only as"),
        (("", "", "", "mirror.example.org/latest.json"), "actions_runner_latest_release_url must be"),
    ],
)
def test_what_is_refused(given, message):
    with pytest.raises(UsageError, match=message):
        release.parse(*given)


JUNK = st.sampled_from([None, 7, "", "../x", "a" * 63, [], [None], {}])


def reply_with(**fields):
    """Each field is right or is junk."""
    return st.fixed_dictionaries({name: st.just(value) | JUNK for name, value in fields.items()})


@given(reply_with(filename=release.archive_name(NEW), sha256_checksum=OTHER_HASH, download_url=MIRROR))
def test_a_download_counts_exactly_if_it_has_a_version_and_a_hash(entry):
    is_whole = entry["filename"] == release.archive_name(NEW) and entry["sha256_checksum"] == OTHER_HASH
    address = MIRROR if entry["download_url"] == MIRROR else release.address_at_github(NEW)
    assert releases.in_downloads([None, entry]) == (Release(NEW, OTHER_HASH, address) if is_whole else None)


NOTES = f"<!-- BEGIN SHA linux-x64 -->{OTHER_HASH}<!-- END SHA linux-x64 -->"


@given(reply_with(tag_name=f"v{NEW}", body=NOTES, assets=[]))
def test_so_do_release_notes(reply):
    is_whole = reply["tag_name"] == f"v{NEW}" and reply["body"] == NOTES
    expected = Release(NEW, OTHER_HASH, release.address_at_github(NEW)) if is_whole else None
    assert releases.in_release_notes(reply) == expected


def test_an_assets_digest_serves_when_the_notes_have_no_hash():
    asset = {"name": release.archive_name(NEW), "digest": f"sha256:{OTHER_HASH}", "browser_download_url": "file:///etc"}
    found = releases.in_release_notes({"tag_name": f"v{NEW}", "body": None, "assets": [asset]})
    assert found == Release(NEW, OTHER_HASH, release.address_at_github(NEW))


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


def test_a_new_release_is_left_to_a_runner_that_updates_itself(github, host):
    host.site()
    github.add_release(NEW)
    assert host.site().changes == []
    github.calls(reset=True)
    host.start()
    assert github.calls() == []


@pytest.mark.parametrize("kind", NOT_SELF_UPDATING)
def test_site_installs_a_new_release_after_a_drain_and_keeps_the_identity(github, host, kind):
    host.site(**kind)
    before, at_drain = host.record, []
    github.add_release(NEW)
    host.during_drain = lambda: at_drain.append((host.version, len(list(layout.ARCHIVES.iterdir()))))
    assert host.site(**kind).changes == [f"a: install runner {NEW}"]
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
    (layout.folder("a") / "bin/Runner.Worker").unlink()
    github.outage()
    host.site(Credential())
    assert (layout.folder("a") / "bin/Runner.Worker").exists()


@pytest.mark.parametrize("kind", NOT_SELF_UPDATING)
def test_the_supervisor_keeps_up_when_nobody_runs_site(github, host, kind):
    host.site(**kind)
    host.start()
    github.add_release(NEW)
    host.start()
    assert host.version == RUNNER_VERSION, "GitHub is not asked before every job"
    host.age(upkeep.CHECK_SECONDS + 1)
    host.start()
    assert host.version == NEW
    assert list(layout.ARCHIVES.iterdir()) == [layout.archive(host.record.archive)]
    assert host.site(**kind).changes == []


@pytest.mark.parametrize("kind", [{}, *NOT_SELF_UPDATING])
def test_a_runner_that_is_turned_away_looks_for_a_release_at_once(github, host, kind):
    host.site(**kind)
    host.start()
    github.add_release(NEW)
    host.start(failures=1)
    assert host.version == NEW


def test_a_runner_that_goes_on_failing_does_not_use_up_the_anonymous_limit(github, host):
    host.site()
    github.calls(reset=True)
    for failures in range(1, 20):
        host.start(failures)
    assert len(github.calls()) == upkeep.EAGER_FAILURES


def test_no_runner_goes_back_to_an_older_release(github, host, archive):
    github.add_release(NEW)
    host.site(ephemeral=True)
    github.set_download_fields(filename=archive.name, sha256_checksum=OTHER_HASH)
    host.start()
    assert host.site(ephemeral=True).warnings == []
    assert host.version == NEW


def test_the_supervisor_goes_on_if_a_release_cannot_be_had(github, host, capsys):
    host.site(ephemeral=True)
    github.add_release(NEW)
    github.set_download_fields(sha256_checksum=OTHER_HASH)
    host.start()
    assert "was not installed" in capsys.readouterr().out
    github.fail_next(500, matching="/downloads")
    host.start(failures=1)
    assert "did not say" in capsys.readouterr().out
    assert host.version == RUNNER_VERSION
    assert github.runner("a").id == host.record.registration.id


def test_an_installation_that_was_cut_short_is_finished(github, host, monkeypatch):
    host.site(self_update=False)
    github.add_release(NEW)

    def lose_power(*_):
        shutil.rmtree(layout.folder("a") / "bin")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(folder, "unpack", lose_power)
        with pytest.raises(KeyboardInterrupt):
            host.start()
    github.outage()
    host.start()
    assert (layout.folder("a") / "bin/Runner.Listener").exists()
    assert host.version == NEW


def test_an_ephemeral_runner_fetches_an_archive_that_was_cleaned_away(host):
    host.site(ephemeral=True)
    shutil.rmtree(layout.ARCHIVES)
    host.start(failures=1)
    assert (layout.folder("a") / "bin/Runner.Listener").exists()


def test_a_mirror_that_lags_costs_a_warning_and_is_caught_up_with(github, host, mirror, archive, monkeypatch):
    monkeypatch.setattr("xpuci.download.ATTEMPTS", 1)
    host.site(variables=mirror, self_update=False)
    github.add_release(NEW)
    [warning] = host.site(variables=mirror, self_update=False).warnings
    assert f"Runner {NEW} is out, and was not installed" in warning
    assert host.drains == 0
    download.fetch(served.download_url(github.url, NEW), archive.with_name(served.archive_name(NEW)), max_bytes=1 << 20)
    host.start()
    assert host.version == NEW


def test_with_a_mirror_the_supervisor_also_serves_a_runner_that_could_update_itself(github, host):
    host.site(variables={"url": served.download_url(github.url, "{version}")})
    github.add_release(NEW)
    host.start()
    assert host.version == NEW


def test_a_mirrors_file_of_an_unknown_version_must_be_the_one_on_offer(github, host, archive):
    github.add_release(NEW)
    with pytest.raises(XpuciError, match="in place of the number"):
        host.site(variables={"url": f"file://{archive}"})


def test_a_pinned_release_stays_and_its_end_is_announced(github, host, sha256):
    pin = {"version": RUNNER_VERSION, "sha256": sha256}
    assert host.site(variables=pin, ephemeral=True).warnings == []
    github.add_release(NEW)
    github.announce_deprecation(RUNNER_VERSION, datetime(2031, 2, 3, tzinfo=UTC))
    host.start(failures=1)
    [warning] = host.site(variables=pin, ephemeral=True).warnings
    assert "no jobs from 2031-02-03" in warning
    assert host.version == RUNNER_VERSION


def test_silence_about_a_pinned_release_is_not_taken_for_good_news(github, host, sha256):
    github.fail_next(404, "Not Found", matching="/deprecations/")
    [warning] = host.site(variables={"version": RUNNER_VERSION, "sha256": sha256}, self_update=False).warnings
    assert "is pinned" in warning


def test_an_old_release_on_a_mirror_is_warned_of_with_no_api(host, archive, sha256):
    [warning] = host.site(host.token_only(), variables={"url": f"file://{archive}", "sha256": sha256}).warnings
    assert f"Runner {RUNNER_VERSION} is pinned" in warning


def test_a_record_of_the_first_release_keeps_its_form_and_starts_to_follow(github, host):
    """That release's supervisor may still read the record. It wrote nothing beside it."""
    host.site(self_update=False)
    shutil.rmtree(layout.UPKEEP)
    github.add_release(NEW)
    host.start()
    assert host.site(Credential(), self_update=False).changes == ["a: update its record"]
    assert host.drains == 0
    host.start()
    assert host.version == NEW
    stored = json.loads((layout.RECORDS / "a.json").read_text())
    assert stored["schema"] == 1
    assert list(stored) == ["schema", "registration", "archive", "programs", "identity", "credential"]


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
    programs = layout.folder("a") / "bin"
    programs.symlink_to(programs.rename(programs.with_name(f"bin.{NEW}")))
    assert host.site(default_labels=False).changes == ["a: register"]


def test_with_a_mirror_site_also_serves_a_runner_that_could_update_itself(github, host):
    mirror = {"url": served.download_url(github.url, "{version}")}
    host.site(variables=mirror)
    github.add_release(NEW)
    assert host.site(variables=mirror).changes == [f"a: install runner {NEW}"]


def test_a_runner_that_goes_on_failing_looks_again_within_the_hour(github, host):
    host.site()
    host.start(failures=1)
    github.add_release(NEW)
    host.age(3601)
    host.start(failures=upkeep.EAGER_FAILURES + 1)
    assert host.version == NEW


def test_an_empty_address_for_the_newest_release_does_not_keep_a_runner_offline(host, capsys):
    host.site(variables={"latest_url": ""}, self_update=False)
    host.start()
    assert "actions_runner_latest_release_url is empty" in capsys.readouterr().out


def test_a_missing_copy_of_the_newest_release_is_not_blamed_on_a_credential(github, host, capsys):
    host.site(variables={"latest_url": f"{github.url}/missing.json"}, self_update=False)
    host.start()
    assert "credential" not in capsys.readouterr().out


@pytest.mark.parametrize("kind", NOT_SELF_UPDATING)
def test_the_supervisor_heeds_the_runners_own_no_proxy(github, host, monkeypatch, kind):
    """Its unit has no proxy variables of its own."""
    host.site(**kind)
    github.add_release(NEW)
    with monkeypatch.context() as unit:
        unit.setattr(download, "ATTEMPTS", 1)
        for name in ("no_proxy", "NO_PROXY"):
            unit.delenv(name, raising=False)
        upkeep.before_listening("a", {"http_proxy": "http://127.0.0.1:9", "NO_PROXY": "example.org, 127.0.0.1"}, 0)
    assert host.version == NEW
