"""Which release a runner gets from its supervisor, when nobody runs site.yml."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from lab.github import RUNNER_VERSION
from lab.github import releases as served
from plugins.module_utils.xpuci import download, paths
from plugins.module_utils.xpuci.github.credential import Credential
from plugins.module_utils.xpuci.runner import folder, upkeep

NEW = "2.400.0"
OTHER_HASH = "a" * 64
NOT_SELF_UPDATING = [{"ephemeral": True}, {"self_update": False}]


def test_a_new_release_is_left_to_a_runner_that_updates_itself(github, host):
    host.site()
    github.add_release(NEW)
    assert host.site().changes == []
    github.calls(reset=True)
    host.start()
    assert github.calls() == []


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
    assert list(paths.RUNNER_ARCHIVES.iterdir()) == [paths.runner_archive(host.record.archive)]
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
        shutil.rmtree(paths.runner_folder("a") / "bin")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(folder, "unpack", lose_power)
        with pytest.raises(KeyboardInterrupt):
            host.start()
    github.outage()
    host.start()
    assert (paths.runner_folder("a") / "bin/Runner.Listener").exists()
    assert host.version == NEW


def test_an_ephemeral_runner_fetches_an_archive_that_was_cleaned_away(host):
    host.site(ephemeral=True)
    shutil.rmtree(paths.RUNNER_ARCHIVES)
    host.start(failures=1)
    assert (paths.runner_folder("a") / "bin/Runner.Listener").exists()


def test_a_mirror_that_lags_costs_a_warning_and_is_caught_up_with(github, host, mirror, archive, monkeypatch):
    monkeypatch.setattr("plugins.module_utils.xpuci.download.ATTEMPTS", 1)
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


def test_a_pinned_release_stays_and_its_end_is_announced(github, host, sha256):
    pin = {"version": RUNNER_VERSION, "sha256": sha256}
    assert host.site(variables=pin, ephemeral=True).warnings == []
    github.add_release(NEW)
    github.announce_deprecation(RUNNER_VERSION, datetime(2031, 2, 3, tzinfo=UTC))
    host.start(failures=1)
    [warning] = host.site(variables=pin, ephemeral=True).warnings
    assert "no jobs from 2031-02-03" in warning
    assert host.version == RUNNER_VERSION


def test_a_record_of_the_first_release_keeps_its_form_and_starts_to_follow(github, host):
    """That release's supervisor may still read the record. It wrote nothing beside it."""
    host.site(self_update=False)
    shutil.rmtree(paths.RUNNER_UPKEEP)
    github.add_release(NEW)
    host.start()
    assert host.site(Credential(), self_update=False).changes == ["a: update its record"]
    assert host.drains == 0
    host.start()
    assert host.version == NEW
    stored = json.loads((paths.REGISTRATIONS / "a.json").read_text())
    assert stored["schema"] == 1
    assert list(stored) == ["schema", "registration", "archive", "programs", "identity", "credential"]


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
