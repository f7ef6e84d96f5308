"""The unit that mounts the places at boot, and what keeps Docker from starting without it.

It is a service because a mount unit has its path for a name, and would clash with an admin's own mount there.
"""

import contextlib
from collections.abc import Collection
from pathlib import Path

from ... import data_places, paths, store
from ...systemd import systemctl

_SCRIPT = """\
# Written by xpuci. Each link here is named after a folder, and leads to that folder's files on the data disk.
status=0
for link in "${0%/*}"/:*; do
    place=$(printf %s "${link##*/}" | tr : /)
    [ ! -L "$link" ] || [ "$link" -ef "$place" ] || mount --bind "$link" "$place" || status=1
done
exit $status
"""
_SERVICE = """\
# Written by xpuci, because xpuci_data_folder is set.
[Unit]
Description=Folders of xpuci on the data disk
RequiresMountsFor={folders}
StartLimitIntervalSec=0

[Service]
Type=oneshot
ExecStart=/bin/sh {script}

[Install]
WantedBy=multi-user.target
"""
_DROP_IN = f"""\
# Written by xpuci, because xpuci_data_folder holds this service's data.
[Unit]
Requires={data_places.UNIT}
After={data_places.UNIT}
"""


def due(on_disk: Collection[Path], folders: Collection[Path]) -> dict[Path, str | None]:
    """The files that differ from what these places on these disks need. None stands for one that must go."""
    script = data_places.LINKS / "mount.sh"
    needed = sorted({data_places.LINKS, *on_disk, *folders})
    service = _SERVICE.format(folders=" ".join(f'"{path}"'.replace("%", "%%") for path in needed), script=script)
    files = {script: _SCRIPT if on_disk else None, paths.SYSTEMD_UNITS / data_places.UNIT: service if on_disk else None}
    for place, unit in data_places.ENGINE.items():
        files[drop_in(unit)] = _DROP_IN if place in on_disk else None
    differing = {path: text for path, text in files.items() if text != (path.read_text() if path.exists() else None)}
    if bool(on_disk) != _wants_link().is_symlink():
        differing[paths.SYSTEMD_UNITS / data_places.UNIT] = files[paths.SYSTEMD_UNITS / data_places.UNIT]
    return differing


def drop_in(unit: str) -> Path:
    return paths.SYSTEMD_UNITS / f"{unit}.d/xpuci-data-folder.conf"


def ensure(on_disk: Collection[Path], folders: Collection[Path]) -> None:
    if not (files := due(on_disk, folders)):
        return
    for path, text in files.items():
        if text is not None:
            store.write_atomically(path, text.encode())
            continue
        path.unlink(missing_ok=True)
        if path.parent != paths.SYSTEMD_UNITS:
            # It stays if anything else is in it.
            with contextlib.suppress(OSError):
                path.parent.rmdir()
    if on_disk:
        systemctl("enable", "--no-reload", data_places.UNIT)
    else:
        _wants_link().unlink(missing_ok=True)
    systemctl("daemon-reload")


def _wants_link() -> Path:
    return paths.SYSTEMD_UNITS / "multi-user.target.wants" / data_places.UNIT
