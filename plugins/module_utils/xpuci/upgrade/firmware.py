"""Hash-pinned firmware files, wrapped in a package so that they are proven, repaired and undone like any other."""

from __future__ import annotations

import os
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .. import download, process, store
from ..errors import XpuciError
from ..spec.firmware_files import PACKAGE, FirmwareFile, version

# Linux looks here before it looks at the distribution's files.
UPDATES = Path("/usr/lib/firmware/updates")
MAX_FILE_BYTES = 16 << 20
_VARIABLE = "intel_gpu_firmware_files"

# dpkg replaces a file of no package without a word, and one may have appeared since the plan was made.
_PREINST = """\
#!/bin/sh -e
[ "$1" != abort-upgrade ] || exit 0
for file in {files}; do
    if {{ [ -e "$file" ] || [ -L "$file" ]; }} &&
        ! dpkg-query --listfiles {package} 2>/dev/null | grep -qxF "$file"; then
        echo "$file is not xpuci's, and is left as it is. Move it away, and run again." >&2
        exit 1
    fi
done
"""
# A driver in the initramfs reads its firmware there. The usual trigger renews only the newest kernel's, which need
# not be the one that boots.
_RENEW_INITRAMFS = """\
#!/bin/sh -e
[ "$1" = {action} ] || exit 0
if command -v update-initramfs >/dev/null; then
    update-initramfs -u -k all
elif command -v dracut >/dev/null; then
    dracut --force --regenerate-all
fi
"""


def require_free(files: Sequence[FirmwareFile], ours: Sequence[str], root: Path = Path("/")) -> None:
    """Refuse to replace someone else's file, or to install behind one. `ours` has the installed package's paths."""
    updates = root / UPDATES.relative_to("/")
    for file in files:
        if os.path.lexists(updates / file.name) and str(UPDATES / file.name) not in ours:
            raise XpuciError(
                f"{updates / file.name} is there already, and xpuci did not put it there. It was left as it is. "
                f"Move it away, or take it out of {_VARIABLE}."
            )
        if earlier := sorted(updates.glob(f"[0-9]*/{file.name}")):
            raise XpuciError(
                f"Linux would load {earlier[0]} in place of the pinned {file.name}. It was left as it is. "
                f"Move it away, or take it out of {_VARIABLE}."
            )


def build(files: Sequence[FirmwareFile], package: Path) -> None:
    """Download and verify the files, and write the package."""
    paths = shlex.join(str(UPDATES / file.name) for file in files)
    scripts = {
        "preinst": _PREINST.format(files=paths, package=PACKAGE),
        "postinst": _RENEW_INITRAMFS.format(action="configure"),
        "postrm": _RENEW_INITRAMFS.format(action="remove"),
    }
    control = (
        f"Package: {PACKAGE}\nVersion: {version(files)}\nArchitecture: all\nMaintainer: xpuci\n"
        f"Description: the files of {_VARIABLE}, packed on this host by xpuci\n"
    )
    with tempfile.TemporaryDirectory(dir=package.parent) as scratch:
        tree = Path(scratch, "tree")
        for file in files:
            target = tree / UPDATES.relative_to("/") / file.name
            download.fetch(file.url, target, max_bytes=MAX_FILE_BYTES, sha256=file.sha256)
        store.write_atomically(tree / "DEBIAN/control", control.encode())
        for name, script in scripts.items():
            store.write_atomically(tree / "DEBIAN" / name, script.encode(), 0o755)
        environment = {"PATH": process.SYSTEM_PATH}
        process.output(["dpkg-deb", "--root-owner-group", "--build", tree, package], timeout=300, env=environment)
