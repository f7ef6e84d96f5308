"""Deleting, as root, what a job wrote.

Every step goes from an open folder to one name in it, so no link is followed, even if it is swapped in meanwhile.
Mounts are told by mount id, because a bind mount has the device number of its source.
"""

import contextlib
import errno
import fcntl
import os
import re
import stat
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# For a file that a job may have swapped for a link or a pipe.
FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_MAX_DEPTH = 100

# From linux/fs.h and sys/mount.h.
_GET_FLAGS, _SET_FLAGS = 0x80086601, 0x40086602
_IMMUTABLE, _APPEND_ONLY = 0x10, 0x20
_MS_REC, _MS_PRIVATE, _MNT_DETACH = 1 << 14, 1 << 18, 2


@contextlib.contextmanager
def opened(path: str | Path, parent: int | None = None, flags: int = _FOLDER) -> Iterator[int]:
    """Open a folder. Only the last part of `path` is kept from being a link, so trust the rest or pass one name."""
    descriptor = os.open(path, flags, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def names(folder: int) -> list[str]:
    return os.listdir(folder)


def remove(parent: int, name: str, *, unmount: bool = True) -> list[str]:
    """Remove `name` and all below it. A mount in there is detached, or else is an error; its files are not touched.

    Return the names of the mounts that were detached.
    """
    unlock(parent)
    removal = _Removal(parent, _mount_id(parent), unmount, [name])
    while removal.pending:
        removal.remove(parent, removal.pending.pop(), depth=0)
    return removal.detached


def same_mount(one: int, other: int) -> bool:
    return _mount_id(one) == _mount_id(other)


def unlock(descriptor: int) -> int | None:
    """Undo `chattr +i` and `+a`. Return the flags as they were, if that changed them."""
    try:
        flags: int = struct.unpack("I", fcntl.ioctl(descriptor, _GET_FLAGS, bytes(8))[:4])[0]
    except OSError:
        return None  # The file system has no such flags.
    if not flags & (_IMMUTABLE | _APPEND_ONLY):
        return None
    _set_flags(descriptor, flags & ~(_IMMUTABLE | _APPEND_ONLY))
    return flags


@dataclass
class _Removal:
    top: int
    mount: str
    unmount: bool
    pending: list[str]
    detached: list[str] = field(default_factory=list)

    def remove(self, parent: int, name: str, depth: int) -> None:
        try:
            os.unlink(name, dir_fd=parent)
        except FileNotFoundError:
            return
        except OSError:
            mode = self._uncover(parent, name)
            if stat.S_ISDIR(mode):
                self._remove_folder(parent, name, depth)
            elif stat.S_ISREG(mode):
                self._remove_locked_file(parent, name)
            else:
                os.unlink(name, dir_fd=parent)

    def _uncover(self, parent: int, name: str) -> int:
        """Detach whatever is mounted on `name`, and return the mode of what was beneath."""
        while True:
            with opened(name, parent, os.O_PATH | os.O_NOFOLLOW) as entry:
                if _mount_id(entry) == self.mount:
                    return os.fstat(entry).st_mode
                if not self.unmount:
                    raise OSError(errno.EXDEV, "Something is mounted here", name)
                _detach(entry, name)
                self.detached.append(name)

    def _remove_folder(self, parent: int, name: str, depth: int) -> None:
        with self._enter(parent, name, _FOLDER) as folder:
            unlock(folder)
            if depth >= _MAX_DEPTH:
                # Move the rest to the top, so that no depth can use up the stack or the descriptors.
                self.pending.append(f".xpuci-{os.urandom(8).hex()}")
                os.rename(name, self.pending[-1], src_dir_fd=parent, dst_dir_fd=self.top)
                return
            for child in names(folder):
                self.remove(folder, child, depth + 1)
        os.rmdir(name, dir_fd=parent)

    def _remove_locked_file(self, parent: int, name: str) -> None:
        with self._enter(parent, name, FILE) as file:
            flags = unlock(file)
            try:
                os.unlink(name, dir_fd=parent)
            finally:
                # A hard link elsewhere keeps its protection.
                if flags is not None and os.fstat(file).st_nlink:
                    _set_flags(file, flags)

    @contextlib.contextmanager
    def _enter(self, parent: int, name: str, flags: int) -> Iterator[int]:
        with opened(name, parent, flags) as entry:
            if _mount_id(entry) != self.mount:
                raise OSError(errno.EXDEV, "Something was mounted here during the clean-up", name)
            yield entry


def _mount_id(descriptor: int) -> str:
    return str(re.findall(r"mnt_id:\s*(\d+)", Path(f"/proc/self/fdinfo/{descriptor}").read_text())[0])


def _set_flags(descriptor: int, flags: int) -> None:
    fcntl.ioctl(descriptor, _SET_FLAGS, struct.pack("Ixxxx", flags))


def _detach(mount_root: int, name: str) -> None:
    import ctypes  # Slow to load, and rarely needed.

    libc = ctypes.CDLL(None, use_errno=True)
    path = f"/proc/self/fd/{mount_root}".encode()
    # Private first: unmounting a recursive bind of /dev would otherwise spread to the host's own /dev/pts.
    if libc.mount(None, path, None, ctypes.c_ulong(_MS_REC | _MS_PRIVATE), None) or libc.umount2(path, _MNT_DETACH):
        raise OSError(ctypes.get_errno(), f"Cannot unmount: {os.strerror(ctypes.get_errno())}", name)
