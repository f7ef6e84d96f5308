"""Firmware files that the inventory pins by their hash, and the package in which a host gets them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

PACKAGE = "xpuci-gpu-firmware"


@dataclass(frozen=True)
class FirmwareFile:
    # As the driver asks for it, such as xe/bmg_guc_70.bin.
    name: str
    url: str
    sha256: str

    @property
    def driver(self) -> str:
        return self.name.partition("/")[0]


def version(files: Sequence[FirmwareFile]) -> str:
    """It follows the names and the contents. A mirror's address does not move it."""
    manifest = "".join(f"{file.sha256} {file.name}\n" for file in files)
    return f"1+{hashlib.sha256(manifest.encode()).hexdigest()[:16]}"
