"""The checkout that is built or tested."""

from pathlib import Path

from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.errors import XpuciError

# Containers work on a copy: the checkout's .git is read again on the host when the job ends.
ENTER_COPY = "cp -R --preserve=mode,timestamps /source /tmp/source\ncd /tmp/source"


def verify(folder: Path, commit: str) -> None:
    found = process.output(["git", "-C", folder, "rev-parse", "HEAD"], timeout=60).strip()
    if found != commit:
        raise XpuciError(f"Wrong commit: {folder} holds {found}, not {commit}. Check out that commit.")
