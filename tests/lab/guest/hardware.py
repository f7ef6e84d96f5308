"""Shows a simulated machine to a lab host. Runs in the host: `boot` before systemd, `update` after a change."""

import filecmp
import grp
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from dataclasses import replace
from pathlib import Path

import machine

SPEC = Path(__file__).with_name("spec.json")
TREE = Path("/opt/xpuci-lab/hardware")
KERNEL_LOG = TREE / "kmsg"
CARDS_BIND = TREE / "cards-bind"
# Below /sys. The real ones would show the test machine's own cards and their drivers.
COVERED = ("bus/pci", "class/drm", "module")
# What the firmware says of the mainboard. The real one would be the same for all hosts.
DMI = "class/dmi"


def boot():
    spec = json.loads(SPEC.read_text())
    kernel = os.uname().release if spec["real_proc_sys"] else newest_kernel()
    has_driver = spec["real_proc_sys"] or kernel != spec["kernel_without_driver"]
    if has_driver and all(map(is_installed, spec["needs_packages"])):
        CARDS_BIND.touch()
    if not spec["real_proc_sys"]:
        for path, text in {"osrelease": kernel, "random/boot_id": uuid.uuid4()}.items():
            (TREE / Path(path).name).write_text(f"{text}\n")
            mount("--bind", TREE / Path(path).name, f"/proc/sys/kernel/{path}")
    KERNEL_LOG.write_text(f"5,0,0,-;Linux version {kernel} (simulated)\n")
    Path("/dev/kmsg").touch()
    # Read-only, or systemd would write its own messages over the log.
    mount("--bind", "-o", "ro", KERNEL_LOG, "/dev/kmsg")
    update()
    (TREE / "sys" / DMI / "id").mkdir(parents=True)
    (TREE / "sys" / DMI / "id/product_uuid").write_text(f"{spec['product_uuid']}\n")
    (TREE / "sys" / DMI / "id/product_uuid").chmod(0o400)
    for folder in (*COVERED, DMI):
        cover(folder)


def cover(folder):
    """Show the simulated /sys/`folder`. If this kernel has none to mount on, rebuild the parent from its real parts."""
    real, simulated = Path("/sys", folder), TREE / "sys" / folder
    if not real.is_dir():
        real, simulated = real.parent, simulated.parent
        for entry in real.iterdir():
            if not (simulated / entry.name).exists():
                (simulated / entry.name).mkdir()
                mount("--bind", entry, simulated / entry.name)
    mount("--rbind", simulated, real)


def update():
    """Change only what differs, so that a card that stays is never seen to go."""
    shown = machine.Machine.from_json(json.loads(SPEC.read_text())["machine"])
    if not CARDS_BIND.exists():
        shown = replace(shown, devices=tuple(replace(it, driver=None) if it.discrete else it for it in shown.devices))
    gids = {f"{name}_gid": grp.getgrnam(name).gr_gid for name in ("render", "video")}
    with tempfile.TemporaryDirectory(dir=TREE) as scratch:
        machine.write_sys(shown, scratch)
        for folder in COVERED:
            synchronise(Path(scratch, "sys", folder), TREE / "sys" / folder)
    with tempfile.TemporaryDirectory(dir="/dev") as scratch:
        machine.write_dev(shown, scratch, machine.mknod, **gids)
        synchronise(Path(scratch, "dev/dri"), Path("/dev/dri"))


def synchronise(source, target):
    target.mkdir(parents=True, exist_ok=True)
    wanted = {entry.name for entry in source.iterdir()}
    for entry in target.iterdir():
        if entry.name not in wanted:
            # As in sysfs, a folder comes and goes whole: no reader sees a device without its ids.
            entry.replace(source / entry.name)
    for name in wanted:
        new, old = source / name, target / name
        if is_folder(new) and is_folder(old):
            synchronise(new, old)
        elif new.is_symlink() or not (new.is_file() and old.is_file() and filecmp.cmp(new, old, shallow=False)):
            new.replace(old)


def is_folder(path):
    return path.is_dir() and not path.is_symlink()


def newest_kernel():
    releases = [image.name.removeprefix("vmlinuz-") for image in Path("/boot").glob("vmlinuz-*")]
    return max(releases, key=lambda release: [int(number) for number in re.findall(r"\d+", release)])


def is_installed(package):
    return Path(f"/var/lib/dpkg/info/{package}.list").exists()


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True, timeout=60)


if __name__ == "__main__":
    {"boot": boot, "update": update}[sys.argv[1]]()
