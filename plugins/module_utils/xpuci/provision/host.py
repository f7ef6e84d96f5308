"""One look at the host, for every role. It changes nothing."""

import os
import platform
import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .. import packages
from ..data_folder import places, plan
from ..errors import CannotTellError, XpuciError
from ..hardware import cpu, pci
from ..hardware.files import entries_if_present
from ..process import SYSTEM_PATH
from ..runner import records
from . import foreign, job_paths, last_run, package_claims, sources
from .kernels import KernelFacts

_ROOT = Path("/")
_FIRMWARE = re.compile(r"(linux|intel)-(firmware|fw-gpu).*|firmware-intel-graphics")


def probe(needed: Sequence[job_paths.Needs] = (), data_folder: str = "") -> dict[str, Any]:
    release = platform.freedesktop_os_release()
    installed = packages.require_installed(_ROOT)
    cards = pci.find_cards(_ROOT)
    kernels = KernelFacts.read(cards, _ROOT)
    return {
        "os": {
            "id": release["ID"],
            "version": release.get("VERSION_ID", ""),
            "codename": release.get("VERSION_CODENAME", ""),
        },
        "architecture": platform.machine(),
        "systemd": Path("/run/systemd/system").is_dir(),
        "kernel": kernels.running,
        "kernels": asdict(kernels),
        "firmware_packages": sorted(name for name in installed if _FIRMWARE.fullmatch(name)),
        "cards": [_describe(card) for card in cards],
        "amx": cpu.flags(_ROOT) >= cpu.AMX_FLAGS,
        "numa_nodes": list(cpu.numa_nodes()),
        "free_gib": _free_gib(data_folder),
        **_ownership(installed),
        **asdict(last_run.read(_ROOT)),
        "unusable_paths": [*job_paths.problems(needed), *_data_folder_problems(data_folder)],
        "registered": records.names(),
    }


def _free_gib(data_folder: str) -> dict[str, float]:
    """The first folder takes the compiler, and the second Docker's images and the kept packages."""
    folders = ("/opt", data_folder or "/var/lib")
    return {folder: shutil.disk_usage(places.nearest(Path(folder))).free / 2**30 for folder in folders}


def _data_folder_problems(data_folder: str) -> list[str]:
    try:
        return plan.problems(data_folder)
    except (XpuciError, OSError) as error:
        return [f"Whether xpuci_data_folder can be used cannot be told: {error}"]


def _describe(card: pci.Card) -> dict[str, Any]:
    family = card.model.family
    return {
        "address": card.address,
        "device_id": card.device_id,
        "name": card.model.name,
        "family": family.name,
        "driver": card.driver,
        "numa_node": card.numa_node,
        "firmware": _has_firmware(Path(family.firmware_glob)),
    }


def _has_firmware(pattern: Path) -> bool:
    folders = (_ROOT / "lib/firmware" / sub / pattern.parent for sub in ("", "updates"))
    return any(entries_if_present(folder, f"{pattern.name}*") for folder in folders)


def _ownership(installed: dict[str, packages.Package]) -> dict[str, Any]:
    """A record that cannot be read is for preflight to refuse. The probe also serves a rollback, and must not fail."""
    try:
        found, unreadable = foreign.survey(), None
        is_our_engine = "docker-ce" in installed and (
            sources.source_file("docker").exists() or package_claims.was_added("docker-ce")
        )
    except CannotTellError as error:
        found, unreadable, is_our_engine = foreign.Survey({}, [], []), str(error), False
    docker = "ce" if is_our_engine else _other_docker()
    return {"foreign": asdict(found), "unreadable_claims": unreadable, "docker": docker}


def _other_docker() -> str | None:
    if shutil.which("dockerd", path=SYSTEM_PATH):
        return "existing"
    return "snap" if os.path.lexists("/snap/bin/docker") else None
