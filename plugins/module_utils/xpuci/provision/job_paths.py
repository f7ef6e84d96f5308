"""Whether each runner's account can use the hooks and folders that the inventory names for its jobs."""

import contextlib
import grp
import os
import pwd
import re
from collections.abc import Sequence
from pathlib import Path

from .. import process
from ..hardware.files import open_regular
from ..spec.accounts import Needs

# It stands in for an account that the play has yet to make.
_NOBODY = 65534
_PATIENCE_SECONDS = 30
# Linux reads no more than this of a script's first line.
_HEAD_BYTES = 256
_INTERPRETER = re.compile(rb"#![ \t]*([^ \t\n\0]+)")


def problems(needed: Sequence[Needs]) -> list[str]:
    found = []
    for needs in needed:
        for hook in needs.hooks:
            if fault := _hook_fault(hook, needs):
                found.append(f"The hook {hook} would fail every job: {fault}")
        for variable, folder in needs.folders.items():
            if fault := _folder_fault(folder, needs):
                found.append(f"{variable} in the runner's environment is {folder}, {fault}")
    return list(dict.fromkeys(found))


def _hook_fault(hook: str, needs: Needs) -> str | None:
    try:
        with open_regular(Path(hook)) as stream:
            head = stream.read(_HEAD_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return "the host has no such file. Copy it there first, or correct the path."
    except OSError:
        return "it is not a file that can be read. Give the path of a script or a program."
    is_binary = head.startswith(b"\x7fELF")
    if not is_binary and b"\r\n" in head:
        return "its lines end in CRLF. Convert it with dos2unix."
    if not is_binary and not _may(needs, "-r", hook):
        return (
            f"{needs.account.name} may not read it. "
            "Open it and the folders above it to that account, as with `chmod a+rX`."
        )
    # Such a hook is given to bash, as the runner itself would do.
    if hook.endswith(".sh"):
        return None
    if not _may(needs, "-x", hook):
        return f"{needs.account.name} may not run it. Use `chmod a+rx`, on a file system that is not mounted noexec."
    return None if is_binary else _interpreter_fault(head)


def _interpreter_fault(head: bytes) -> str | None:
    if not (line := _INTERPRETER.match(head)):
        return "it has no `#!` line. Add one, or end its name in .sh."
    if not Path(os.fsdecode(line[1])).is_file():
        return "the host lacks the program that its `#!` line names. Install that first, or correct the line."
    return None


def _folder_fault(folder: str, needs: Needs) -> str | None:
    if _account(needs) is None and Path(folder) == Path("/home", needs.account.name):
        # The play makes it, with the account.
        return None
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        return "which is no folder on the host. Make it first, or leave the variable out."
    if not (_may(needs, "-w", folder) and _may(needs, "-x", folder)):
        return f"where {needs.account.name} may not write. Give that account the folder, or leave the variable out."
    return None


def _may(needs: Needs, test: str, path: str) -> bool:
    """The kernel is asked as the account, so that ACLs, mount options and the folders above all count."""
    outcome = process.run(
        [*_as_account(needs), "test", test, path], timeout=_PATIENCE_SECONDS, env={"PATH": process.SYSTEM_PATH}
    )
    return outcome.ok


def _as_account(needs: Needs) -> list[str]:
    account = _account(needs)
    uid = needs.account.uid or (account.pw_uid if account else _NOBODY)
    if uid == os.geteuid():
        return []
    gid = account.pw_gid if account else _NOBODY
    gids = set(os.getgrouplist(needs.account.name, gid))
    for name in needs.groups:
        with contextlib.suppress(KeyError):
            gids.add(grp.getgrnam(name).gr_gid)
    return ["setpriv", f"--reuid={uid}", f"--regid={gid}", f"--groups={','.join(map(str, sorted(gids)))}"]


def _account(needs: Needs) -> pwd.struct_passwd | None:
    try:
        return pwd.getpwnam(needs.account.name)
    except KeyError:
        return None
