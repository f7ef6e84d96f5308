"""Root's files, and someone else's at the same path."""

import os
from dataclasses import asdict
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import ownership, paths, process
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import files
from plugins.module_utils.xpuci.spec.files import RELOAD, File, compare, digest
from plugins.module_utils.xpuci.spec.orders import WriteFiles
from plugins.module_utils.xpuci.steps import files as step


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "EDITED", tmp_path / "edited")
    monkeypatch.setattr(paths, "RUNNER_UNIT_TEMPLATE", tmp_path / "unit")
    monkeypatch.setattr(paths, "CYCLE_SETTINGS", tmp_path / "cycle.json")
    monkeypatch.setattr(paths, "HOST_CONFIG", tmp_path / "host.json")
    return tmp_path / "file"


def ensure(path, content):
    return files.ensure([File(str(path), content)], lambda: None)


def planned(path, content, **options):
    file = File(str(path), content, **options)
    return compare([file], files.find([file.question]))


def test_one_invalid_file_stops_all_before_the_drain(tmp_path):
    wanted = [File(str(tmp_path / name), "x", validate=(name,)) for name in ("true", "false")]
    with pytest.raises(XpuciError, match="is not valid"):
        files.ensure(wanted, pytest.fail)
    assert list(tmp_path.iterdir()) == []


def test_someone_elses_file_is_not_overwritten(path):
    path.write_text("theirs")
    with pytest.raises(XpuciError, match="did not write what is there"):
        ensure(path, "ours")
    assert path.read_text() == "theirs"


def test_someone_elses_file_is_not_deleted(path):
    path.write_text("xpuci ALL=(ALL) ALL\n")
    assert ensure(path, None).changes == []
    assert path.exists()


def test_our_own_file_is_replaced_and_deleted_without_a_word(path):
    warnings = [ensure(path, content).warnings for content in ("one", "two", None)]
    assert warnings == [[], [], []]
    assert not path.exists()


def test_an_edit_to_our_file_is_undone_and_kept(path):
    ensure(path, "ours")
    path.write_text("edited")
    [warning] = ensure(path, "ours").warnings
    [copy] = files.EDITED.rglob("file")
    assert path.read_text() == "ours"
    assert copy.read_text() == "edited"
    assert str(copy) in warning


def test_the_files_of_the_first_release_are_ours(path):
    path.write_text("# Written by xpuci, because runner_user_sudo is set.\n")
    paths.RUNNER_UNIT_TEMPLATE.write_text("[Unit]\n")
    assert files.is_foreign(paths.RUNNER_UNIT_TEMPLATE)
    paths.CYCLE_SETTINGS.write_text("{}")
    assert not files.is_foreign(paths.RUNNER_UNIT_TEMPLATE)
    assert not files.is_foreign(path)


def test_planning_records_nothing(path):
    assert planned(path, "ours").changes
    assert not ownership.FOLDER.exists()


def test_the_plan_says_what_the_run_does_to_an_edited_file(path):
    ensure(path, "ours")
    path.write_text("edited")
    [change] = planned(path, "ours").changes
    assert change.text == f"{path} is rewritten; a copy keeps someone's edits"
    assert change.diff.before == "edited"
    assert ensure(path, "ours").changes == [change]


def test_a_wrong_mode_is_mended_with_no_diff(path):
    path.write_text("ours")
    path.chmod(0o666)
    [change] = ensure(path, "ours").changes
    assert change.diff is None
    assert path.stat().st_mode & 0o777 == 0o644


def test_someone_elses_text_does_not_leave_the_host(path):
    path.write_text("theirs")
    assert "theirs" not in str(files.find([File(str(path), "ours").question]))


def test_a_folder_in_the_place_of_our_file_is_refused_in_the_plan(path):
    ensure(path, "ours")
    path.unlink()
    path.mkdir()
    assert "did not write what is there" in planned(path, "ours").refusals[0]


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("nowhere")], ids=["pipe", "link"])
def test_what_is_no_file_is_replaced_only_in_the_place_of_our_own(path, make):
    make(path)
    assert planned(path, "ours").refusals
    path.unlink()
    ensure(path, "ours")
    path.unlink()
    make(path)
    ensure(path, "ours")
    assert path.read_text() == "ours"


def test_a_link_in_the_place_of_our_file_is_not_written_through(path):
    ensure(path, "ours")
    target = path.rename(path.with_name("elsewhere"))
    path.symlink_to(target)
    ensure(path, "new")
    assert target.read_text() == "ours"
    assert not path.is_symlink()


def test_a_damaged_record_refuses_only_a_file_that_must_change(path):
    ensure(path, "ours")
    files.FILES.path.write_text("[]")
    assert planned(path, "ours").refusals == []
    assert "is damaged" in planned(path, "new").refusals[0]


def test_a_file_that_cannot_be_read_is_a_refusal(path):
    # Reading a process's memory at the address 0 fails, also for root.
    path.symlink_to("/proc/self/mem")
    assert "cannot be read" in planned(path, "ours").refusals[0]


@pytest.mark.parametrize(("content", "changes"), [("hunter2", 0), ("hunter3", 1)])
def test_neither_a_secret_nor_its_digest_leaves_the_host(path, content, changes):
    files.ensure([File(str(path), "hunter2", 0o600)], lambda: None)
    answer = str(asdict(files.find([File(str(path), content, 0o600).question])[str(path)]))
    work = planned(path, content, mode=0o600)
    assert "hunter" not in answer + str(work)
    assert digest(b"hunter2") not in answer
    assert len(work.changes) == changes


@pytest.fixture
def systemd(monkeypatch):
    made = SimpleNamespace(needs_reload="no", reloads=0)

    def run(argv, **_):
        made.reloads += "daemon-reload" in argv
        return process.Result(0, f"no\n\n{made.needs_reload}\n", "")

    monkeypatch.setattr(process, "run", run)
    return made


def write_unit():
    order = WriteFiles([File(str(paths.RUNNER_UNIT_TEMPLATE), "[Unit]\n")], ["a.service", "b.service"])
    return step.carry_out(order, SimpleNamespace(quiesce=lambda _: None))


def test_systemd_is_reloaded_once_for_a_new_unit(systemd):
    write_unit()
    assert write_unit().changes == []
    assert systemd.reloads == 1


def test_a_reload_that_a_killed_run_left_out_is_made_up_for(systemd):
    write_unit()
    systemd.needs_reload = "yes"
    assert write_unit().changes == [RELOAD]
    assert systemd.reloads == 2
