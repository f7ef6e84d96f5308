"""A runner's folder. Root follows no link in it, and leaves unpacking and running to the folder's owner."""

import base64
import contextlib
import hashlib
import json
import os
import pwd
import re
import stat
from collections.abc import Mapping
from pathlib import Path

from .. import paths, process, store, untrusted_files
from ..hardware.files import require_text

_KEY = ".credentials_rsaparams"
IDENTITY = (".runner", ".credentials", _KEY)
# The listener writes these when GitHub moves it to another service.
_MIGRATED = (".runner_migrated", ".credentials_migrated")
# A new release leaves these alone.
_KEPT = (*IDENTITY, *_MIGRATED, "_work", "_diag")
_MAX_IDENTITY_BYTES = 1 << 16


def unpack(name: str, user: str, archive: Path, keep: tuple[str, ...] = _KEPT) -> None:
    account, path = pwd.getpwnam(user), paths.runner_folder(name)
    store.make_directory(path)
    if path.stat().st_uid != account.pw_uid:
        keep = ("_work",)
    with untrusted_files.opened(path) as folder:
        for entry in untrusted_files.names(folder):
            if entry not in keep:
                untrusted_files.remove(folder, entry)
        os.fchown(folder, account.pw_uid, account.pw_gid)
        os.fchmod(folder, 0o750)
    command = ["tar", "--extract", "--gzip", "--no-overwrite-dir", "--file", str(archive)]
    process.output(command, timeout=900, user=user, cwd=path, env={"PATH": process.SYSTEM_PATH})


def remove(name: str) -> Path | None:
    """An admin's disk that is mounted as the folder, or as its work folder, stays mounted. Return where that is."""
    path = paths.runner_folder(name)
    if not paths.RUNNER_FOLDERS.is_dir():
        return None
    mount = next(filter(_is_mount, (path, path / "_work")), None)
    if mount is None:
        with untrusted_files.opened(paths.RUNNER_FOLDERS) as parent:
            untrusted_files.remove(parent, name)
        return None
    with untrusted_files.opened(path) as folder:
        for entry in untrusted_files.names(folder):
            if not (entry == "_work" and _is_mount(path / entry)):
                untrusted_files.remove(folder, entry)
    return mount


def _is_mount(path: Path) -> bool:
    with (
        contextlib.suppress(OSError),
        untrusted_files.opened(path.parent) as parent,
        untrusted_files.opened(path.name, parent) as folder,
    ):
        return not untrusted_files.same_mount(parent, folder)
    return False


def is_owned_by(name: str, user: str) -> bool:
    try:
        return paths.runner_folder(name).stat().st_uid == pwd.getpwnam(user).pw_uid
    except (KeyError, FileNotFoundError):
        return False


def programs(name: str) -> str:
    """A digest of the names, sizes and times in bin/, which changes when one goes or is replaced."""
    entries = []
    with contextlib.suppress(OSError), os.scandir(paths.runner_folder(name) / "bin") as listing:
        for entry in listing:
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISREG(status.st_mode):
                entries.append((entry.name, status.st_size, int(status.st_mtime), status.st_mode))
    return hashlib.sha256(repr(sorted(entries)).encode()).hexdigest()


def self_updated_version(name: str) -> str | None:
    """An update turns bin into a link to bin.<version>."""
    link = paths.runner_folder(name) / "bin"
    whole = link.is_symlink() and all((link / program).is_file() for program in ("Runner.Listener", "Runner.Worker"))
    found = re.fullmatch(r"bin\.([0-9.]+)", link.readlink().name) if whole else None
    return found[1] if found else None


def read_identity(path: Path) -> dict[str, str]:
    """Only ordinary files of the folder's owner count, so that root cannot be made to copy one of its own."""
    files = {}
    with contextlib.suppress(OSError), untrusted_files.opened(path) as folder:
        for name in (*IDENTITY, *_MIGRATED):
            with (
                contextlib.suppress(OSError),
                untrusted_files.opened(name, folder, untrusted_files.FILE) as file,
            ):
                status = os.fstat(file)
                if stat.S_ISREG(status.st_mode) and status.st_uid == os.fstat(folder).st_uid:
                    files[name] = base64.b64encode(os.read(file, _MAX_IDENTITY_BYTES)).decode()
    return files


def write_identity(name: str, files: Mapping[str, str]) -> None:
    """Make `files` the folder's whole identity. With none, the runner is no longer configured."""
    with untrusted_files.opened(paths.runner_folder(name)) as folder:
        owner = os.fstat(folder)
        for file_name in (*IDENTITY, *_MIGRATED):
            untrusted_files.remove(folder, file_name)
            if file_name in files:
                descriptor = os.open(file_name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
                with os.fdopen(descriptor, "wb") as stream:
                    os.fchown(descriptor, owner.st_uid, owner.st_gid)
                    stream.write(base64.b64decode(files[file_name]))


def holds(name: str, identity: Mapping[str, str]) -> bool:
    """The listener may rewrite its settings and its credentials, and never its id or its key."""
    found = read_identity(paths.runner_folder(name))
    with contextlib.suppress(KeyError, ValueError):
        json.loads(base64.b64decode(found[".credentials"]))
        return runner_id(found) == runner_id(identity) and found[_KEY] == identity[_KEY]
    return False


def settings(identity: Mapping[str, str]) -> dict[str, object]:
    """The keys of `.runner` in lower case, or nothing if the identity is not whole."""
    with contextlib.suppress(ValueError, AttributeError):
        if all(identity.get(name) for name in IDENTITY):
            return {key.lower(): value for key, value in json.loads(base64.b64decode(identity[".runner"])).items()}
    return {}


def runner_id(identity: Mapping[str, str]) -> int | None:
    text = str(settings(identity).get("agentid"))
    return int(text) if text.isdecimal() else None


def service_of(path: Path) -> str | None:
    """The unit of a runner that was installed by hand. Its `.service` file could name any unit, so that is not read."""
    for unit in paths.SYSTEMD_UNITS.glob("actions.runner.*.service"):
        # A masked unit is a link to /dev/null.
        text = require_text(unit) if unit.is_file() else ""
        if re.search(rf"^WorkingDirectory={re.escape(str(path))}/?$", text, re.MULTILINE):
            return unit.name
    return None
