"""Reads intel_gpu_firmware_files."""

from ...module_utils.xpuci.spec.firmware_files import FirmwareFile
from . import values
from .variables import Variables

MAX_FILES = 16
_VARIABLE = "intel_gpu_firmware_files"


def read(variables: Variables) -> tuple[FirmwareFile, ...]:
    files: dict[str, FirmwareFile] = {}
    for entry in variables.entries_of(_VARIABLE, MAX_FILES):
        file = FirmwareFile(
            entry.text("name", _name), entry.text("url", values.url), entry.text("sha256", values.sha256)
        )
        if entry.are_sound("name", "url", "sha256") and files.setdefault(file.name, file) != file:
            variables.note(_VARIABLE, f"{_VARIABLE} has {file.name} twice. Keep one.")
    return tuple(files[name] for name in sorted(files))


def _name(text: str, name: str) -> str:
    uncompressed = "that of an uncompressed file of xe or i915, such as xe/bmg_guc_70.bin"
    return values.matching(text.lower(), name, r"(xe|i915)/[a-z0-9][a-z0-9_.-]{0,80}\.bin", uncompressed)
