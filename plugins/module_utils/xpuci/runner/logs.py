"""Keeps an ephemeral runner's own logs, which go with its folder, where root can read them and no later job can."""

import os
import re
import stat

from .. import paths, store, untrusted_files

# The listener writes one log for each start, and the worker one for each job.
_KINDS = ("Runner", "Worker")
KEPT_OF_EACH_KIND = 20
# The runner starts a new file at this size.
MAX_BYTES = 8 << 20


def keep(name: str) -> None:
    """A job can write anything into _diag, so only the end of a few ordinary files of its own user is copied."""
    kept = paths.runner_upkeep(name) / "logs"
    if not (paths.runner_folder(name) / "_diag").exists():
        return
    with untrusted_files.opened(paths.runner_folder(name)) as home, untrusted_files.opened("_diag", home) as diag:
        for kind in _KINDS:
            logs = sorted(
                entry for entry in untrusted_files.names(diag) if re.fullmatch(rf"{kind}_[0-9-]{{15}}-utc\.log", entry)
            )
            for entry in logs[-KEPT_OF_EACH_KIND:]:
                status = os.lstat(entry, dir_fd=diag)
                if stat.S_ISREG(status.st_mode) and status.st_uid == os.fstat(home).st_uid:
                    with untrusted_files.opened(entry, diag, untrusted_files.FILE) as file:
                        end = os.pread(file, MAX_BYTES, max(status.st_size - MAX_BYTES, 0))
                    store.write_atomically(kept / entry, end, 0o600)
            oldest_first = sorted(kept.glob(f"{kind}_*"), key=lambda path: (path.stat().st_mtime_ns, path.name))
            for path in oldest_first[:-KEPT_OF_EACH_KIND]:
                path.unlink()
