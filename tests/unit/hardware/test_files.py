import os
from pathlib import Path

import pytest

from plugins.module_utils.xpuci.errors import CannotTellError
from plugins.module_utils.xpuci.hardware import files
from plugins.module_utils.xpuci.spec.orders import ReadHost
from plugins.module_utils.xpuci.steps import reading


def test_the_running_kernels_own_proc_sys_is_read():
    assert files.read_text(Path("/proc/sys/kernel/osrelease")) == os.uname().release


def test_the_read_of_this_machine_has_its_kernel():
    assert reading.read_host(ReadHost()).kernels.running == os.uname().release


def test_a_file_of_many_pieces_is_read_whole(tmp_path):
    (tmp_path / "long").write_text("é" * 300_001)
    assert files.read_text(tmp_path / "long") == "é" * 300_001


def test_reading_stops_at_the_limit(tmp_path):
    (tmp_path / "huge").write_bytes(b"x" * (files.MAX_FILE_BYTES + 1))
    assert len(files.read_text(tmp_path / "huge")) == files.MAX_FILE_BYTES


def test_a_needed_file_that_cannot_be_read_is_named_with_the_cause(tmp_path):
    with pytest.raises(CannotTellError, match=f"{tmp_path}/gone cannot be read: .*No such file"):
        files.require_text(tmp_path / "gone")
