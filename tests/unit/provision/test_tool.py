"""A rerun gives the runners' users their way to the hooks back."""

import pytest

from xpuci.provision import tool


@pytest.mark.parametrize(("check_mode", "mode"), [(False, 0o755), (True, 0o700)])
def test_a_closed_folder_is_opened_except_in_check_mode(tmp_path, check_mode, mode):
    tmp_path.chmod(0o700)
    assert tool.open_folders(check_mode, [tmp_path])
    assert tmp_path.stat().st_mode & 0o777 == mode


def test_a_folder_that_is_open_or_not_yet_made_is_no_change(tmp_path):
    tmp_path.chmod(0o755)
    assert not tool.open_folders(False, [tmp_path, tmp_path / "later"])
