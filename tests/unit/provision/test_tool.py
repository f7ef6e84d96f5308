"""The installed tool is judged by its real content, and a rerun opens the jobs' way to the hooks again."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest

from plugins.module_utils import xpuci
from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import tool
from plugins.module_utils.xpuci.spec import tool_archive

PACKAGE = Path(xpuci.__file__).parent


@pytest.fixture
def package(tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").write_text("LIMIT = 3\n")
    return tmp_path / "package"


@pytest.fixture
def path(tmp_path, package):
    tool.install(tool_archive.pack(package), tmp_path / "xpuci", [])
    return tmp_path / "xpuci"


def planned(package, path, *folders):
    return tool_archive.compare(tool_archive.read_sources(package), tool.look(path, folders))


def test_the_tool_is_reproducible_runs_and_is_repaired(tmp_path):
    packed, path = tool_archive.pack(PACKAGE), tmp_path / "xpuci"
    assert packed == tool_archive.pack(PACKAGE)
    assert planned(PACKAGE, path).changes
    assert tool.install(packed, path, []).changes
    assert not tool.install(packed, path, []).changes
    assert process.output([sys.executable, "-I", path, "--version"], timeout=60) == f"xpuci {xpuci.__version__}\n"
    path.write_bytes(path.read_bytes().replace(b"MAX_RESETS = 3", b"MAX_RESETS = 4"))
    assert tool.install(packed, path, []).changes


def rezip(path, **members):
    """The archive stays sound, so that only a look at the content can tell."""
    whole = tool_archive.unzipped(path.read_bytes()) | {f"xpuci/__init__.{end}": it for end, it in members.items()}
    path.write_bytes(b"#!/usr/bin/python3 -I\n" + tool_archive.zipped(whole, 0))


DRIFT = {
    "source": lambda path: rezip(path, py=b"LIMIT = 4\n"),
    "extra member": lambda path: rezip(path, txt=b""),
    "other Python": lambda path: rezip(path, pyc=b"\0" + importlib.util.MAGIC_NUMBER),
    "first line": lambda path: path.write_bytes(path.read_bytes().replace(b"3 -I", b"3 -B")),
    "mode": lambda path: path.chmod(0o777),
    "junk": lambda path: path.write_text("junk"),
    "gone": Path.unlink,
    "pipe": lambda path: (path.unlink(), os.mkfifo(path)),
}


@pytest.mark.parametrize("drift", DRIFT.values(), ids=DRIFT)
def test_drift_is_planned_and_mended(package, path, drift):
    drift(path)
    [change] = planned(package, path).changes
    assert tool.install(tool_archive.pack(package), path, []).changes == [change]
    assert not planned(package, path).is_due


def test_packing_the_same_content_anew_is_no_drift(package, path):
    rezip(path)
    assert not planned(package, path).is_due


def test_another_owner_is_drift(package, path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: path.stat().st_uid + 1)
    assert planned(package, path).is_due


def test_a_folder_in_the_tools_place_is_refused(package, tmp_path):
    assert "a folder is there" in planned(package, tmp_path).refusals[0]
    with pytest.raises(XpuciError, match="a folder is there"):
        tool.install(tool_archive.pack(package), tmp_path, [])


@pytest.mark.parametrize("mode", [0o700, 0o777, 0o775])
def test_a_closed_or_writable_folder_is_mended_by_the_run_and_not_by_the_read(package, path, mode):
    package.chmod(mode)
    assert planned(package, path, package).changes
    assert package.stat().st_mode & 0o777 == mode
    assert tool.install(tool_archive.pack(package), path, [package]).changes
    assert package.stat().st_mode & 0o777 == 0o755


def test_a_folder_that_is_open_or_not_yet_made_is_no_change(package, path):
    package.chmod(0o755)
    assert not planned(package, path, package, package / "later").is_due
