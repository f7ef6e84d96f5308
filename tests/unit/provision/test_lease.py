"""One run at a time changes a host, and a run that has lost it changes nothing more."""

import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from plugins.module_utils.xpuci import fence
from plugins.module_utils.xpuci.provision import lease
from plugins.module_utils.xpuci.provision.lease import Run

FIRST, SECOND, THIRD = Run("laptop", 11, "a"), Run("desk", 22, "b"), Run("ci", 33, "c")
pytestmark = pytest.mark.usefixtures("host_root")


def holder():
    found = lease.acquire(Run("onlooker", 1), None)
    return found and found.run


def test_a_second_run_is_told_who_has_the_host():
    assert lease.acquire(FIRST, None) is None
    assert lease.acquire(SECOND, None).run == FIRST
    assert holder() == FIRST


def test_a_run_may_ask_again():
    lease.acquire(FIRST, None)
    assert lease.acquire(FIRST, None) is None


def test_a_run_with_the_same_process_id_is_another_run():
    lease.acquire(FIRST, None)
    assert lease.acquire(Run("laptop", 11, "other"), None).run == FIRST


@pytest.mark.parametrize(("dead", "successor"), [(FIRST, SECOND), (THIRD, FIRST)])
def test_a_run_replaces_only_the_one_that_it_knows_to_be_dead(dead, successor):
    lease.acquire(FIRST, None)
    lease.acquire(SECOND, instead_of=dead)
    assert holder() == successor


@pytest.mark.parametrize(("hours", "is_free"), [(23, False), (25, True)])
def test_a_lease_ends_after_a_day(monkeypatch, hours, is_free):
    lease.acquire(FIRST, None)
    later = time.time() + hours * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert (lease.acquire(SECOND, None) is None) is is_free


@pytest.mark.parametrize(("leaving", "left"), [(FIRST, None), (SECOND, FIRST)])
def test_only_its_holder_frees_the_host(leaving, left):
    lease.acquire(FIRST, None)
    lease.release(leaving)
    assert holder() == left


def test_of_two_runs_that_ask_at_the_same_moment_one_gets_the_host(monkeypatch):
    save, has_looked, may_write = lease.store.save, threading.Event(), threading.Event()

    def save_late(*arguments):
        if not has_looked.is_set():
            has_looked.set()
            may_write.wait(20)
        save(*arguments)

    monkeypatch.setattr(lease.store, "save", save_late)
    # The first writes only once the second has either finished or begun to wait for the lock.
    monkeypatch.setattr(fence, "check", may_write.set)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(lease.acquire, FIRST, None)
        has_looked.wait(20)
        second = lease.acquire(SECOND, None)
        may_write.set()
    assert first.result() is None
    assert second.run == FIRST


def test_a_run_without_the_lease_does_not_begin():
    lease.acquire(SECOND, None)
    with (
        pytest.raises(fence.ReplacedError, match="to process 22 on desk"),
        fence.standing(partial(lease.require, FIRST)),
    ):
        pytest.fail("It began.")


def test_a_run_that_has_lost_the_host_may_still_read(tmp_path):
    (tmp_path / "file").write_text("text")
    lease.acquire(FIRST, None)
    with fence.standing(partial(lease.require, FIRST)):
        lease.FILE.unlink()
        assert (tmp_path / "file").read_text() == "text"
        with pytest.raises(fence.ReplacedError):
            (tmp_path / "file").write_text("other")
    assert (tmp_path / "file").read_text() == "text"


def test_a_module_that_lifts_the_fence_can_finish_without_a_lease(tmp_path):
    lease.acquire(FIRST, None)
    with fence.standing(partial(lease.require, FIRST)):
        fence.lift()
        lease.FILE.unlink()
        (tmp_path / "file").touch()
    assert (tmp_path / "file").exists()


def test_the_step_before_each_command_runs_for_commands_alone(tmp_path):
    seen = []
    with fence.standing(lambda: None, before_command=lambda: seen.append(os.path.lexists(tmp_path / "made"))):
        (tmp_path / "file").touch()
        subprocess.run(["touch", tmp_path / "made"], check=True, timeout=20)
    assert seen == [False]
