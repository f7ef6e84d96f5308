"""The job cycle's work on files: workspaces, drains, records and card resets."""

import os
from types import SimpleNamespace

import pytest

from lab import machine
from plugins.module_utils.xpuci import paths, processes
from plugins.module_utils.xpuci.cycle import drain, gate, locks, reset, state, workspace
from plugins.module_utils.xpuci.errors import CannotTellError, UsageError, XpuciError
from plugins.module_utils.xpuci.findings import Check, Report
from plugins.module_utils.xpuci.hardware import pci


@pytest.fixture(autouse=True)
def host(host_root):
    paths.STATE_DIR.mkdir(parents=True)


def reclaim(folder):
    workspace.reclaim(folder, os.getuid(), os.getgid())


def test_a_tree_deeper_than_any_path_is_removed_and_the_tool_cache_kept(tmp_path):
    (tmp_path / "_work/_tool/python/3.13").mkdir(parents=True)
    folder = os.open(tmp_path / "_work", os.O_RDONLY)
    for _ in range(3000):
        os.mkdir("deep", dir_fd=folder)
        parent, folder = folder, os.open("deep", os.O_RDONLY, dir_fd=folder)
        os.close(parent)
    os.close(folder)
    reclaim(tmp_path)
    assert [str(path.relative_to(tmp_path / "_work")) for path in sorted((tmp_path / "_work").rglob("*"))] == [
        "_tool",
        "_tool/python",
        "_tool/python/3.13",
    ]


def test_drains_of_two_owners_are_apart():
    assert (drain.drain("a", "fan"), drain.drain("A", ""), drain.drain("b", "", ["one"])) == (True, False, True)
    assert drain.resume("a") is True
    assert (drain.obstacles(["one"]), drain.obstacles(["two"])) == (["drained by b"], [])
    assert (drain.resume("a"), drain.resume("a", force=True), paths.DRAINS.exists()) == (False, True, False)


@pytest.mark.parametrize("arguments", [("two words", ""), ("a", "x" * 301), ("a", "", (), -1)])
def test_a_bad_drain_sets_nothing(arguments):
    with pytest.raises(UsageError):
        drain.drain(*arguments)
    assert drain.current() == []


def test_a_busy_seat_is_not_lent_and_a_job_blocks_pruning():
    state.write("one", state.State(state.Phase.BUSY, 0, ""))
    with locks.seat("one"), locks.running_job(), locks.borrow_seat("one") as lent, locks.idle_host() as idle:
        assert (lent, idle) == (False, False)


@pytest.mark.parametrize("content", ["{", "[]", '{"schema": 2}'])
def test_a_file_of_another_schema_is_not_guessed_at(content):
    paths.DRAINS.write_text(content)
    with pytest.raises(CannotTellError, match=r"drains\.json"):
        drain.current()


def test_a_process_that_cannot_be_killed_keeps_the_runner_offline(monkeypatch):
    monkeypatch.setattr(processes, "in_unit", lambda name: [os.getpid()])
    monkeypatch.setattr(processes, "end", lambda *_: None)
    monkeypatch.setattr(processes, "_KILL_SECONDS", 0)
    with pytest.raises(XpuciError, match="cannot be killed"):
        processes.end_leftovers("one", 0)


@pytest.fixture
def card(tmp_path):
    machine.write(machine.server(), tmp_path)
    [card] = pci.find_cards(tmp_path)
    return card


@pytest.mark.parametrize(("opted_in", "resets"), [(False, 0), (True, gate.MAX_RESETS)])
def test_resets_are_opt_in_bounded_and_wait_for_jobs(card, monkeypatch, opted_in, resets):
    done, record = [], state.RunnerRecord()
    monkeypatch.setattr(pci, "find_cards", lambda: [card])
    monkeypatch.setattr(reset, "reset", done.append)
    runner = SimpleNamespace(cards=(card.address,), settings=SimpleNamespace(reset_cards=opted_in))
    report = Report([Check("smoke.level-zero", "").failed("hung", remedy="", device=card.address)])
    with locks.running_job():
        gate.reset_failed_cards(runner, record, report, print)
    assert done == []
    for _ in range(5):
        gate.reset_failed_cards(runner, record, report, print)
    assert done == [card] * resets
