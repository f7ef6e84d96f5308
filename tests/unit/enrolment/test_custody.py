"""A host never uses, replaces or deletes a registration that may be another machine's."""

import os
import time
import uuid

import pytest

from lab.github import REPOSITORY
from plugins.module_utils.xpuci import machine, paths, untrusted_files
from plugins.module_utils.xpuci.cycle import drain, state
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.runner import folder, records
from plugins.module_utils.xpuci.smoke import measure
from plugins.module_utils.xpuci.spec.registration import Registration
from plugins.plugin_utils.enrolment import custody

each_kind = pytest.mark.parametrize("kind", [{}, {"ephemeral": True}], ids=["lasting", "ephemeral"])
each_credential = pytest.mark.parametrize("has_api", [True, False], ids=["api", "registration token"])


def write(path, text):
    (machine.ROOT / path).parent.mkdir(parents=True, exist_ok=True)
    (machine.ROOT / path).write_text(f"{text}\n")


def boot_on_another_board():
    write("sys/class/dmi/id/product_uuid", uuid.uuid4())


def rename_host():
    write("etc/hostname", "renamed")
    os.utime(machine.ROOT / "etc/hostname", (time.time() + 1,) * 2)


def connect_listener():
    state.write("a", state.State(Phase.LISTENING, time.time(), ""))


def changes_at_github(github):
    return [call for call in github.calls() if not call.startswith("GET")]


@pytest.fixture(autouse=True)
def first_board():
    boot_on_another_board()


@pytest.fixture
def provision(github, host):
    def run(**kind):
        host.site(**kind)
        host.start()
        github.calls(reset=True)
        return github.runner("a")

    return run


@pytest.fixture
def provision_with_first_release(provision):
    def run(**kind):
        original = provision(**kind)
        machine.STAMP.unlink()
        return original

    return run


class TestCopy:
    @each_kind
    def test_its_supervisor_stays_offline_and_tells_github_nothing(self, github, host, provision, kind):
        provision(**kind)
        boot_on_another_board()
        with pytest.raises(XpuciError, match="set up on another machine"):
            host.start()
        assert github.calls() == []

    @each_kind
    def test_under_a_new_name_it_registers_beside_the_original(self, github, host, provision, kind):
        original = provision(**kind)
        boot_on_another_board()
        host.site(name="b")
        assert github.runner("a") == original
        assert records.load("b").registration.id == github.runner("b").id
        assert host.site(name="b").changes == []

    def test_it_keeps_nothing_of_the_original(self, host, provision):
        provision()
        measure.BASELINES.mkdir()
        (measure.BASELINES / "card.json").touch()
        boot_on_another_board()
        host.site(name="b")
        assert records.names() == ["b"]
        assert host.stopped_units == ["a"]
        assert not paths.runner_folder("a").exists()
        assert not measure.BASELINES.exists()

    def test_the_account_that_it_still_needs_keeps_its_rights(self, host, provision):
        provision()
        boot_on_another_board()
        host.site(name="b")
        assert host.stripped_users == []

    @each_kind
    @each_credential
    @pytest.mark.parametrize("may_replace", [False, True])
    def test_it_cannot_have_the_originals_name(self, github, host, provision, kind, has_api, may_replace):
        provision(**kind)
        boot_on_another_board()
        with pytest.raises(XpuciError, match="give the runner another name"):
            host.site(None if has_api else host.token_only(), options={"may_replace": may_replace}, labels=["new"])
        assert changes_at_github(github) == []

    def test_nor_while_an_ephemeral_original_is_between_two_jobs(self, github, host, provision):
        provision(ephemeral=True)
        github.delete_runner("a")
        boot_on_another_board()
        with pytest.raises(XpuciError, match="give the runner another name"):
            host.site(ephemeral=True)

    def test_it_can_once_the_original_is_gone_from_github(self, github, host, provision):
        provision()
        github.delete_runner("a")
        boot_on_another_board()
        host.site()
        assert host.record.registration.id == github.runner("a").id

    def test_it_can_have_the_name_in_another_repository(self, github, host, provision):
        provision()
        boot_on_another_board()
        host.site(where="acme/gadgets")
        assert [runner.scope for runner in github.runners()] == [REPOSITORY, "acme/gadgets"]
        assert host.stopped_units == []

    def test_a_key_with_no_record_is_forgotten_too(self, host, provision):
        provision()
        records.forget("a")
        boot_on_another_board()
        host.site(name="b")
        assert folder.read_identity(paths.runner_folder("a")) == {}

    @each_kind
    def test_removal_is_local(self, github, host, provision, kind):
        original = provision(**kind)
        boot_on_another_board()
        host.remove()
        assert records.names() == []
        assert github.runners() == [original]

    def test_the_plan_reports_and_forgets_nothing(self, host, provision):
        provision()
        boot_on_another_board()
        assert "was copied from" in host.site(name="b", options={"only_decide": True}).changes[0]
        assert records.names() == ["a"]
        assert machine.is_copy()


class TestSameMachine:
    def test_a_new_mainboard_keeps_the_registration_once_the_stamp_is_removed(self, github, host, provision):
        original = provision()
        boot_on_another_board()
        with pytest.raises(XpuciError, match="new mainboard, remove /var/lib/xpuci/machine"):
            host.site()
        machine.STAMP.unlink()
        host.site()
        assert github.runners() == [original]
        assert machine.standing() is machine.Standing.SAME

    def test_the_stamp_follows_a_small_change_with_no_drain(self, host, provision):
        provision()
        write("etc/machine-id", "2" * 32)
        assert host.site().changes == ["note which machine the runners belong to"]
        assert host.drains == 0
        assert host.site().changes == []

    def test_a_renamed_runner_is_deleted_at_github(self, github, host, provision):
        provision()
        rename_host()
        host.site(name="b")
        assert [runner.name for runner in github.runners()] == ["b"]

    def test_a_disk_that_is_mounted_as_its_work_folder_stays_and_is_named(self, host, provision, monkeypatch):
        provision()
        work = paths.runner_folder("a") / "_work"
        (work / "data").mkdir(parents=True)
        monkeypatch.setattr(
            untrusted_files, "same_mount", lambda _, inner: not os.path.samestat(os.fstat(inner), work.stat())
        )
        warnings = host.remove().warnings
        assert sorted(paths.runner_folder("a").rglob("*")) == [work, work / "data"]
        assert f"mounted at {work}" in warnings[0]

    def test_no_key_stays_on_a_disk_that_is_mounted_as_its_folder(self, host, provision, monkeypatch):
        provision()
        monkeypatch.setattr(untrusted_files, "same_mount", lambda *_: False)
        host.remove()
        assert list(paths.runner_folder("a").iterdir()) == []

    def test_a_renamed_runner_stays_drained_by_whoever_drained_it(self, host, provision):
        provision()
        drain.drain("ops", "a loose fan", ["a"])
        host.site(name="b")
        assert list(map(str, drain.covering("b"))) == ["ops: a loose fan"]

    def test_github_gets_time_to_notice_that_our_listener_has_gone(self, github, host, provision, monkeypatch):
        provision()
        monkeypatch.setattr(custody, "SIGN_OFF_SECONDS", 30)
        monkeypatch.setattr(custody, "_POLL_SECONDS", 0.05)
        host.during_drain = lambda: github.listen_elsewhere("a", seconds=0.5)
        host.remove()
        assert github.runners() == []

    def test_a_runner_that_stays_online_without_us_is_not_deleted(self, github, host, provision):
        provision()
        github.listen_elsewhere("a")
        assert "another machine may be using it" in host.remove().warnings[0]
        assert github.runner("a")

    def test_nor_is_it_registered_again(self, github, host, provision):
        provision()
        github.listen_elsewhere("a")
        with pytest.raises(XpuciError, match="another machine uses the registration"):
            host.site(default_labels=False)
        assert changes_at_github(github) == []


class TestReplacedByAnotherMachine:
    """GitHub gives the runner that replaces ours the same id."""

    @pytest.fixture(autouse=True)
    def replaced(self, github, host, provision):
        original = provision()
        theirs = Registration("a", "them", host.record.registration.url, ["theirs"])
        host.register(theirs, github.registration_token(), True, None)
        state.write_record("a", state.RunnerRecord(rejected_id=original.id))
        github.calls(reset=True)

    def test_removal_leaves_their_runner(self, github, host):
        assert "another machine has taken it over" in host.remove().warnings[0]
        assert github.runner("a")

    def test_site_neither_relabels_nor_replaces_it(self, github, host):
        with pytest.raises(XpuciError, match="that this host did not register"):
            host.site()
        assert changes_at_github(github) == []


class TestFirstReleasesDisk:
    """It has no stamp, so it may be the original or a copy."""

    def test_it_is_stamped_and_keeps_its_registration(self, github, host, provision_with_first_release):
        original = provision_with_first_release()
        connect_listener()
        github.listen_elsewhere("a")
        host.site()
        assert machine.standing() is machine.Standing.SAME
        assert host.record.registration.id == original.id
        assert host.drains == 0

    def test_removal_deletes_the_runner_whose_session_it_had(self, github, host, provision_with_first_release):
        provision_with_first_release()
        connect_listener()
        host.remove()
        assert github.runners() == []

    @each_kind
    def test_a_new_name_leaves_an_original_that_is_switched_off(self, github, host, provision_with_first_release, kind):
        original = provision_with_first_release(**kind)
        assert "this disk may be a copy" in host.site(name="b").warnings[0]
        assert github.runner("a") == original

    def test_so_does_a_renamed_host_that_got_the_session(self, github, host, provision_with_first_release):
        original = provision_with_first_release()
        rename_host()
        connect_listener()
        host.remove()
        assert github.runners() == [original]

    def test_a_new_name_that_fails_to_register_does_not_vouch_for_the_old(
        self, github, host, provision_with_first_release
    ):
        original = provision_with_first_release()
        stale = host.token_only()
        github.pass_time(3600)
        with pytest.raises(XpuciError, match="could not register"):
            host.site(stale, name="b")
        host.site(name="b")
        assert github.runner("a") == original

    def test_it_cannot_keep_a_runner_that_is_online_elsewhere(self, github, host, provision_with_first_release):
        provision_with_first_release()
        github.listen_elsewhere("a")
        with pytest.raises(XpuciError, match="another machine uses the registration"):
            host.site(labels=["new"])
        assert changes_at_github(github) == []
        assert machine.standing() is machine.Standing.UNSTAMPED

    def test_a_renamed_host_replaces_nothing_with_a_registration_token(
        self, github, host, provision_with_first_release
    ):
        original = provision_with_first_release()
        rename_host()
        with pytest.raises(XpuciError, match="could not register"):
            host.site(host.token_only(), labels=["new"])
        assert github.runners() == [original]

    def test_its_supervisor_leaves_an_ephemeral_identity_that_is_online(
        self, github, host, provision_with_first_release
    ):
        original = provision_with_first_release(ephemeral=True)
        github.listen_elsewhere("a")
        host.start()
        assert github.runner("a").id == original.id
