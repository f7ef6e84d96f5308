"""Hash-pinned firmware files, wrapped in a package so that they are proven, repaired and undone like any other."""

from __future__ import annotations

import hashlib
import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import download, process, store
from ..errors import UsageError, XpuciError
from ..inventory import values

PACKAGE = "xpuci-gpu-firmware"
# Linux looks here before it looks at the distribution's files.
UPDATES = Path("/usr/lib/firmware/updates")
MAX_FILES = 16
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


@dataclass(frozen=True)
class FirmwareFile:
    # As the driver asks for it, such as xe/bmg_guc_70.bin.
    name: str
    url: str
    sha256: str

    @property
    def driver(self) -> str:
        return self.name.partition("/")[0]


def parse(variables: Mapping[str, object]) -> list[FirmwareFile]:
    given = variables[_VARIABLE]
    if not isinstance(given, list) or len(given) > MAX_FILES:
        raise UsageError(f"{_VARIABLE} must be a list of at most {MAX_FILES} files.")
    files: dict[str, FirmwareFile] = {}
    for file in map(_parse_entry, given):
        if files.setdefault(file.name, file) != file:
            raise UsageError(f"{_VARIABLE} has {file.name} twice. Keep one.")
    return [files[name] for name in sorted(files)]


def _parse_entry(entry: object) -> FirmwareFile:
    fields = {str(key).strip().lower(): it for key, it in entry.items()} if isinstance(entry, dict) else {}
    if fields.keys() != {"name", "url", "sha256"}:
        raise UsageError(f"Each entry of {_VARIABLE} must have a name, a url and a sha256, and nothing else.")
    name, sha256 = str(fields["name"]).lower(), str(fields["sha256"]).lower().strip().removeprefix("sha256:")
    uncompressed = "that of an uncompressed file of xe or i915, such as xe/bmg_guc_70.bin"
    return FirmwareFile(
        values.matching(name, f"A name in {_VARIABLE}", r"(xe|i915)/[a-z0-9][a-z0-9_.-]{0,80}\.bin", uncompressed),
        values.url(fields["url"], f"A url in {_VARIABLE}"),
        values.matching(sha256, f"A sha256 in {_VARIABLE}", "[0-9a-f]{64}", "64 hexadecimal digits"),
    )


def version(files: Sequence[FirmwareFile]) -> str:
    """It follows the names and the contents. A mirror's address does not move it."""
    manifest = "".join(f"{file.sha256} {file.name}\n" for file in files)
    return f"1+{hashlib.sha256(manifest.encode()).hexdigest()[:16]}"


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
