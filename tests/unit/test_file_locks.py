"""The locks that supervisors, plays and commands share."""

import os

from plugins.module_utils.xpuci import file_locks


def is_free(path, shared=False):
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return file_locks.take_if_free(descriptor, shared=shared)
    finally:
        os.close(descriptor)


def test_only_its_owner_can_open_a_lock_file(tmp_path):
    with file_locks.exclusive(tmp_path / "new/lock"):
        assert (tmp_path / "new/lock").stat().st_mode & 0o777 == 0o600


def test_an_exclusive_lock_keeps_out_even_a_shared_one(tmp_path):
    with file_locks.exclusive(tmp_path / "lock"):
        assert not is_free(tmp_path / "lock", shared=True)


def test_a_lock_ends_with_its_block(tmp_path):
    with file_locks.exclusive(tmp_path / "lock"):
        pass
    assert is_free(tmp_path / "lock")


def test_a_folder_can_be_locked(tmp_path):
    with file_locks.exclusive_folder(tmp_path):
        assert not is_free(tmp_path, shared=True)


def test_a_shared_lock_admits_only_other_shared_ones(tmp_path):
    with file_locks.opened(tmp_path / "lock") as descriptor:
        assert file_locks.take_if_free(descriptor, shared=True)
        assert is_free(tmp_path / "lock", shared=True)
        assert not is_free(tmp_path / "lock")
