"""The Hugging Face token file and cache in a runner's home. Jobs can write there, so the user makes them, not root."""

import contextlib
import os
import pwd
from pathlib import Path

from .. import process
from ..cycle import tree

TOKEN_FILE, CACHE = "huggingface_token.txt", ".cache/huggingface"


def ensure_huggingface(user: str, token: str, check_mode: bool) -> bool:
    """With no token, a file that is there is kept, and a missing one is made empty: SGLang's jobs read it."""
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        return check_mode
    home = Path(account.pw_dir)
    content = f"{token}\n".encode() if token else b""
    found, private = _read(home / TOKEN_FILE, account.pw_uid)
    commands = [] if (home / CACHE).is_dir() else [["mkdir", "--parents", CACHE]]
    if found is None or (token and found != content):
        commands.append(["sh", "-c", 'umask 077 && rm -f "$0" && cat >"$0"', TOKEN_FILE])
    elif not private:
        commands.append(["chmod", "600", TOKEN_FILE])
    for command in [] if check_mode else commands:
        process.output(command, timeout=60, user=user, cwd=home, stdin=content, env={"PATH": process.SYSTEM_PATH})
    return bool(commands)


def _read(path: Path, uid: int) -> tuple[bytes | None, bool]:
    with contextlib.suppress(OSError), tree.opened(path, flags=tree.FILE) as file:
        if (status := os.fstat(file)).st_uid == uid:
            return os.read(file, 1 << 16), not status.st_mode & 0o077
    return None, False
