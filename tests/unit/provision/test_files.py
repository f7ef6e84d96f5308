"""Root's files, and someone else's at the same path."""

import pytest

from xpuci import ownership, paths
from xpuci.cycle import layout
from xpuci.errors import XpuciError
from xpuci.provision import files
from xpuci.provision.files import File


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "EDITED", tmp_path / "edited")
    monkeypatch.setattr(layout, "TEMPLATE", tmp_path / "unit")
    monkeypatch.setattr(layout, "SETTINGS", tmp_path / "cycle.json")
    monkeypatch.setattr(paths, "HOST_CONFIG", tmp_path / "host.json")
    return tmp_path / "file"


def ensure(path, content):
    return files.ensure([File(path, content)], lambda: None, check_mode=False)


def test_one_invalid_file_stops_all_before_the_drain(tmp_path):
    wanted = [File(tmp_path / name, "x", validate=[name]) for name in ("true", "false")]
    with pytest.raises(XpuciError, match="is not valid"):
        files.ensure(wanted, pytest.fail, check_mode=False)
    assert list(tmp_path.iterdir()) == []


def test_someone_elses_file_is_not_overwritten(path):
    path.write_text("theirs")
    with pytest.raises(XpuciError, match="did not write what is there"):
        ensure(path, "ours")
    assert path.read_text() == "theirs"


def test_someone_elses_file_is_not_deleted(path):
    path.write_text("xpuci ALL=(ALL) ALL\n")
    assert ensure(path, None).differences == []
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
    layout.TEMPLATE.write_text("[Unit]\n")
    assert files.is_foreign(layout.TEMPLATE)
    layout.SETTINGS.write_text("{}")
    assert not files.is_foreign(layout.TEMPLATE)
    assert not files.is_foreign(path)


def test_check_mode_records_nothing(path):
    assert files.ensure([File(path, "ours")], pytest.fail, check_mode=True).differences
    assert not ownership.FOLDER.exists()
