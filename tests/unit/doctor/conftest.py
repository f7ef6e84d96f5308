"""Captured trees. Each starts as a healthy host, and a test changes only what its report describes."""

import json

import pytest

from lab import machine
from plugins.module_utils.xpuci.doctor import examination

LIBRARIES = "usr/lib/x86_64-linux-gnu"
PACKAGES = {"libc6": "2.39-0", "libze1": "1.32.0", "libze-intel-gpu1": "26.35.39758.10-0", "intel-igc-core-2": "2.41.5"}


class Capture:
    def __init__(self, root, hardware):
        self.root, self.card = root, (hardware.cards or [machine.b580("")])[0].address
        machine.write(hardware, root, hierarchy="sys/devices")
        self.packages()
        self.put("etc/passwd", "root:x:0:0::/root:/bin/bash\ngha-runner:x:1001:1001::/home/gha-runner:/bin/bash")
        self.put("etc/group", "root:x:0:\nrender:x:992:gha-runner\ndocker:x:120:gha-runner")
        self.put("var/log/kern.log", f"[    0.000000] Linux version {hardware.kernel}")
        self.put("etc/environment", "PATH=/usr/bin")
        for name in ("xe/bmg_guc_70.bin.zst", "i915/dg2_guc_70.bin", "i915/pvc_guc_70.44.1.bin"):
            self.put(f"lib/firmware/{name}")

    def put(self, path, text=""):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(f"{text}\n")

    def packages(self, changes=None):
        versions = {name: version for name, version in (PACKAGES | (changes or {})).items() if version}
        stanzas = [
            f"Package: {name}\nStatus: install ok installed\nVersion: {version}\n" for name, version in versions.items()
        ]
        self.put("var/lib/dpkg/status", "\n".join(stanzas))

    def library(self, file, folder=LIBRARIES, text=""):
        """Write libx.so.1.2.3 and its link libx.so.1."""
        self.put(f"{folder}/{file}", text)
        stem, _, version = file.partition(".so.")
        (self.root / folder / f"{stem}.so.{version.split('.')[0]}").symlink_to(file)

    def log(self, *lines):
        with (self.root / "var/log/kern.log").open("a") as stream:
            stream.writelines(f"[  500.000000] {line.replace('CARD', self.card)}\n" for line in lines)

    def process(self, groups="992 120", **environment):
        self.put("proc/77/status", f"Name:\tRunner.Listener\nUid:\t1001\nGid:\t1001\nGroups:\t{groups}")
        self.put("proc/77/environ", "\0".join(map("=".join, environment.items())))

    def observed(self, **fields):
        defaults = {"schema": 1, "whole": False, "nodes": None, "processes": [], "user": None, "runner": None}
        defaults |= {"expect_gpus": None, "disks": {}, "clock_synchronised": None, "docker": None}
        self.put("xpuci-bundle.json", json.dumps(defaults | fields))

    def examine(self, **options):
        return examination.examine(self.root, **options)

    def problems(self, **options):
        findings = self.examine(**options).findings
        assert all(it.remedy for it in findings if it.status in ("fail", "warn"))
        return sorted(f"{it.status.value} {it.id}" for it in findings if it.status in ("fail", "warn"))


@pytest.fixture
def capture(tmp_path):
    return lambda hardware=None: Capture(tmp_path / "host", hardware or machine.server())
