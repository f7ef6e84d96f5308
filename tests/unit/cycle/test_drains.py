"""Whose drain it is, and what a module may still do once its run has lost the host."""

import json
import subprocess
import threading
import time
from dataclasses import asdict
from functools import partial

import pytest

from plugins.module_utils.xpuci import fence, paths, process, processes, store
from plugins.module_utils.xpuci.cycle import drain, locks, quiet, service, state, unfinished
from plugins.module_utils.xpuci.errors import CannotTellError, UsageError, XpuciError
from plugins.module_utils.xpuci.provision import lease
from plugins.module_utils.xpuci.provision.lease import Run

FIRST, SECOND = Run("laptop", 10, "a"), Run("laptop", 11, "b")


@pytest.fixture(autouse=True)
def host(host_root, monkeypatch):
    paths.UPGRADE_JOURNAL.parent.mkdir(parents=True)
    # The machine that runs the tests may have a runner of its own.
    monkeypatch.setattr(processes, "everyone", list)


def owners():
    return [entry.owner for entry in drain.current()]


def enter(phase):
    state.write("one", state.State(phase, 0, ""))


def module_of(run):
    lease.acquire(run, None)
    return fence.standing(partial(lease.require, run))


@pytest.fixture
def replace_the_run(tmp_path):
    """Return what another run does to the lease. It needs a process of its own, like that run."""
    draft = tmp_path / "next-lease"
    lease.acquire(SECOND, None)
    lease.FILE.rename(draft)
    return lambda delay=0: process.run(
        ["sh", "-c", f"(sleep {delay}; mv {draft} {lease.FILE}) {'&' if delay else ''}"], timeout=60
    )


@pytest.mark.parametrize("login", ["ansible", "upgrade", "Ansible"])
def test_a_play_lifts_no_drain_of_a_person_with_its_name(login):
    drain.drain(drain.person(login), "installing packages" if login == "ansible" else "changing the stack")
    lease.acquire(FIRST, None)
    quiet.quiesce("restarting Docker", 0)
    lease.release(FIRST)
    assert owners() == [login.lower()]


@pytest.mark.parametrize(("login", "play"), [("ansible", drain.PLAY), ("upgrade", drain.UPGRADE)])
def test_a_person_lifts_no_drain_of_a_play_with_their_name(login, play):
    drain.drain(play, "")
    drain.resume(login)
    assert owners() == [play]


@pytest.mark.parametrize("play", [drain.PLAY, drain.UPGRADE])
def test_no_person_can_have_a_plays_name(play):
    with pytest.raises(UsageError, match="cannot own a drain"):
        drain.person(play)


@pytest.mark.parametrize(
    ("owner", "reason", "stays"),
    [
        ("ansible", "restarting Docker", False),
        ("ansible", "changing the runners' settings", False),
        ("upgrade", "changing intel_gpu, level_zero", False),
        ("ansible", "", True),
        ("ansible", "changing the fans", True),
        ("upgrade", "changing the fans", True),
        ("ops", "restarting Docker", True),
    ],
)
def test_of_the_drains_of_release_0_1_0_a_run_lifts_only_a_plays(owner, reason, stays):
    entry = {"owner": owner, "reason": reason, "runner": None, "since": 5.0}
    paths.DRAINS.write_text(json.dumps({"schema": 1, "drains": [entry]}))
    lease.acquire(FIRST, None)
    lease.release(FIRST)
    assert [asdict(it) for it in drain.current()] == ([entry] if stays else [])


def test_a_drain_is_stored_with_just_the_fields_that_release_0_1_0_reads():
    drain.drain(drain.PLAY, "")
    stored = json.loads(paths.DRAINS.read_text())
    assert stored["schema"] == 1
    assert sorted(stored["drains"][0]) == ["owner", "reason", "runner", "since"]


def test_a_lease_of_release_0_1_0_still_counts():
    lease.FILE.write_text(json.dumps({"schema": 1, "run": {"controller": "old", "pid": 1}, "since": time.time()}))
    assert lease.acquire(FIRST, None).run == Run("old", 1)


@pytest.mark.parametrize("fields", [{"run": [], "since": 0}, {"drains": [{"owner": 1}]}, {"schema": 2}])
def test_a_damaged_or_later_file_is_named_and_left(fields):
    content = json.dumps({"schema": 1, **fields})
    for path, change in (
        (lease.FILE, partial(lease.acquire, FIRST, None)),
        (paths.DRAINS, partial(drain.drain, "a", "")),
    ):
        path.write_text(content)
        with pytest.raises(CannotTellError, match=path.name):
            change()
        assert path.read_text() == content


def test_the_drain_of_an_unproven_upgrade_outlasts_its_run():
    drain.drain(drain.UPGRADE, "")
    paths.UPGRADE_JOURNAL.touch()
    lease.acquire(FIRST, None)
    lease.release(FIRST)
    assert owners() == [drain.UPGRADE]


def test_a_run_that_was_replaced_lifts_nothing_at_its_end():
    lease.acquire(FIRST, None)
    lease.acquire(SECOND, instead_of=FIRST)
    drain.drain(drain.PLAY, "")
    lease.release(FIRST)
    assert owners() == [drain.PLAY]


@pytest.mark.parametrize(
    "change",
    [
        lambda file: store.write_atomically(file, b"new"),
        lambda file: file.write_text("new"),
        lambda file: file.unlink(),
        lambda file: process.run(["rm", file], timeout=60),
    ],
    ids=["replace", "write", "delete", "command"],
)
def test_a_module_whose_run_was_replaced_changes_nothing(tmp_path, replace_the_run, change):
    file = tmp_path / "setting"
    file.write_text("old")
    with pytest.raises(fence.ReplacedError, match="process 11 on laptop"), module_of(FIRST):
        replace_the_run()
        change(file)
    assert file.read_text() == "old"


def test_a_module_stays_stopped_after_the_next_run_has_ended(tmp_path):
    with pytest.raises(fence.ReplacedError), module_of(FIRST):
        process.run(["rm", lease.FILE], timeout=60)
        (tmp_path / "setting").touch()


@pytest.mark.parametrize("change", [partial(drain.resume, drain.PLAY), partial(drain.drain, drain.UPGRADE, "")])
def test_an_orphan_neither_lifts_nor_sets_a_drain(replace_the_run, change):
    drain.drain(drain.PLAY, "")
    with pytest.raises(fence.ReplacedError), module_of(FIRST):
        replace_the_run()
        change()
    assert owners() == [drain.PLAY]


def test_an_orphan_deletes_its_draft_on_the_way_out(tmp_path, replace_the_run):
    draft = tmp_path / "download.part"
    with pytest.raises(fence.ReplacedError), module_of(FIRST):
        draft.touch()
        replace_the_run()
        try:
            draft.replace(tmp_path / "download")
        finally:
            draft.unlink()
    assert not list(tmp_path.glob("download*"))


def test_an_orphan_thaws_the_listener_that_it_froze(tmp_path, replace_the_run):
    with subprocess.Popen(["sleep", "60"]) as listener:
        try:
            with pytest.raises(fence.ReplacedError), module_of(FIRST), processes.frozen([listener.pid]):
                replace_the_run()
                (tmp_path / "claim").touch()
            assert not processes.status(listener.pid, "State").startswith("T")
        finally:
            listener.kill()


def test_an_orphan_does_not_wait_for_the_job_to_end(replace_the_run):
    enter(state.Phase.BUSY)
    with pytest.raises(fence.ReplacedError), module_of(FIRST):
        replace_the_run(delay=0.5)
        quiet.quiesce("", 30)


def test_an_orphan_does_not_wait_for_a_lock(replace_the_run, monkeypatch):
    monkeypatch.setattr(locks, "_PATIENCE_SECONDS", 30)
    with locks.stack(), pytest.raises(fence.ReplacedError), module_of(FIRST):
        replace_the_run(delay=0.5)
        with locks.stack():
            pass


def test_what_someone_edits_during_the_wait_for_a_job_is_not_overwritten(tmp_path):
    file = tmp_path / "settings"
    file.write_text("a")
    enter(state.Phase.BUSY)

    def edit_and_end_the_job():
        while not owners():
            time.sleep(0.01)
        time.sleep(0.5)
        file.write_text("a b")
        enter(state.Phase.DRAINED)

    def work():
        planned = f"{file.read_text()} ours"
        quiet.quiesce("", 30)
        file.write_text(planned)

    threading.Thread(target=edit_and_end_the_job, daemon=True).start()
    quiet.with_a_fresh_plan(work)
    assert file.read_text() == "a b ours"


@pytest.mark.parametrize("is_running", [True, False])
def test_a_runner_whose_job_left_something_alive_is_not_drained(monkeypatch, is_running):
    monkeypatch.setattr(drain, "_MOMENT_SECONDS", 0.2)
    if is_running:
        enter(state.Phase.QUARANTINED)
    unfinished.note("one", "A container lives.")
    with pytest.raises(XpuciError, match="one has leftovers of its last job: A container lives"):
        drain.drain("ops", "", timeout=36000)


def test_a_retired_runners_unit_keeps_the_admins_own_drop_in(monkeypatch):
    monkeypatch.setattr(service.metrics, "forget", lambda _name: None)
    for file in (paths.runner_drop_in("one"), paths.runner_drop_in("one").with_name("override.conf")):
        store.write_atomically(file, b"")
    service.retire("one")
    assert [file.name for file in paths.runner_drop_in("one").parent.iterdir()] == ["override.conf"]
