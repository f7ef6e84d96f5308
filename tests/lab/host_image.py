"""What a host is made of: its root, and the folder from which it sets itself up on its first boot."""

import json
import os
import shutil
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from . import cache, debian, roots, ssh
from .engine import GUEST, MOUNTS
from .machine import Machine
from .vendors import catalogue, oneapi, signing, sites, system
from .vendors.deb import Link

# Cards come and go through this script, as they do through udev on a real host.
UPDATE_HARDWARE = f"python3 {MOUNTS}/config/hardware.py update"
_UDEVADM = f'#!/bin/sh\n[ "$1" != trigger ] || exec {UPDATE_HARDWARE}\n'


@dataclass(frozen=True)
class HostSpec:
    name: str
    machine: Machine
    # The host's inventory variables.
    variables: dict = field(default_factory=dict)
    # "bare" has nothing of ours. "warm" has Docker, g++ and the compiler, so that site.yml takes seconds.
    # Any other root is a function that returns its layers.
    base: str | Callable[[], list[str]] = "warm"
    # It starts on an old kernel with no firmware, and its cards bind after an upgrade and a reboot.
    needs_kernel: bool = False
    # Its cards bind only if these are installed when it boots.
    needs_packages: tuple[str, ...] = ()
    # Install the distribution's driver set at once, for work without site.yml.
    stack: bool = False
    # Nothing in /proc/sys is covered, so it runs the test machine's kernel release, and has no kernel package.
    # Its boot id is the test machine's too, so no reboot can be seen.
    real_proc_sys: bool = False


def warm():
    script = f"dpkg --install packages/*{catalogue.COMPILER}_*.deb packages/intel-oneapi-{{umf,tcm,tbb}}-*.deb"
    return roots.extended(roots.tools(), "warm", script, [oneapi.packages()], packages=oneapi.packages)


BASES = {"bare": roots.bare, "warm": warm}


def layers(base):
    return BASES.get(base, base)()


def cpu_device():
    def build(out):
        out.chmod(0o755)
        for name, file in oneapi.cpu_device().items():
            (out / name).symlink_to(file) if isinstance(file, Link) else os.link(file, out / name)

    return cache.entry("cpu-device", [oneapi.prefix()], build)


def write_config(folder, spec, address, mirror_url, authorized_key):
    """Fill the host's folder, and return its public SSH key."""
    source = f"{mirror_url}/distro"
    files = {
        "etc/hostname": f"{spec.name}\n",
        "etc/hosts": f"127.0.0.1 localhost\n{address} {spec.name}\n",
        "etc/resolv.conf": "",
        "etc/ssh/authorized_keys": authorized_key,
        "etc/apt/trusted.gpg.d/lab.asc": signing.public_key("distro"),
        "etc/apt/sources.list.d/debian.sources": (
            f"Types: deb\nURIs: {source}\nSuites: {debian.SUITE}\nComponents: {sites.DISTRO_COMPONENTS}\n"
            "Signed-By: /etc/apt/trusted.gpg.d/lab.asc\n"
        ),
        "usr/bin/udevadm": _UDEVADM,
    }
    for path, text in files.items():
        (folder / "files" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "files" / path).write_text(text)
    (folder / "files/usr/bin/udevadm").chmod(0o755)
    for script in (GUEST / "boot.sh", GUEST / "hardware.py", cache.SOURCES / "machine.py"):
        shutil.copy(script, folder)
    release = catalogue.OLD_KERNEL if spec.needs_kernel else spec.machine.kernel
    kernel = () if spec.real_proc_sys else system.kernel(release)[:2]
    for package in kernel if spec.needs_kernel else (*kernel, system.firmware()):
        package.write(folder / "packages")
    fields = {
        "machine": spec.machine.to_json(),
        "product_uuid": str(uuid.uuid4()),
        "kernel_without_driver": catalogue.OLD_KERNEL,
        "needs_packages": spec.needs_packages,
        "real_proc_sys": spec.real_proc_sys,
    }
    (folder / "spec.json").write_text(json.dumps(fields))
    return ssh.write_key(folder / "files/etc/ssh/ssh_host_ed25519_key")
