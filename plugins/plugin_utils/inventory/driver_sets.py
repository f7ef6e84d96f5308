"""The matched sets of Intel's release files: those that ship with xpuci, and the admin's own."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from ...module_utils.xpuci.errors import UsageError
from . import values

DATA = Path(__file__).with_name("driver_sets.json")
DEFAULT = "26.35.39758.10"
MAX_FILES = 32
_REQUIRED = ("libze-intel-gpu1", "libze1", "libze-dev")
_PATH = r"(?:[A-Za-z0-9][A-Za-z0-9._+~-]*/)*[a-z0-9][a-z0-9+.-]+_[0-9][A-Za-z0-9.+~-]*_(?:amd64|all)\.deb"

Files = list[dict[str, str]]
_BUILT_IN: dict[str, Files] = json.loads(DATA.read_bytes())


class NoSuchSetError(UsageError):
    """The version may still be one that an apt repository has."""


@dataclass(frozen=True)
class DriverSet:
    name: str
    # Each file's path below level_zero_release_url, by its SHA-256.
    paths: Mapping[str, str]
    # Each package's version.
    versions: Mapping[str, str]


def find(version: str, extra_sets: Mapping[str, object] | None) -> DriverSet:
    """`26.35` stands for the one set whose name starts so."""
    known = {**_BUILT_IN, **(extra_sets or {})}
    wanted = version or DEFAULT
    names = [wanted] if wanted in known else [name for name in known if name.startswith(f"{wanted}.")]
    if len(names) != 1:
        raise NoSuchSetError(
            f"level_zero_version is {wanted}, which names {len(names) or 'no'} driver set{'s' if names else ''}. "
            f"There are: {', '.join(sorted(known))}. Choose one, or add yours to level_zero_extra_sets."
        )
    files = _checked(names[0], known[names[0]])
    paths = {file["sha256"]: file["path"] for file in files}
    return DriverSet(names[0], MappingProxyType(paths), MappingProxyType(versions(files)))


def versions(files: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """Each package's version, as its file's name gives it."""
    return {name: version for name, version, _ in (file["path"].rpartition("/")[2].split("_") for file in files)}


def _checked(name: str, given: object) -> Files:
    subject = f"the driver set {name:.60}"
    if not isinstance(given, list) or len(given) > MAX_FILES or not all(map(_is_file, given)):
        raise UsageError(f"In level_zero_extra_sets, {subject} must list at most {MAX_FILES} of {{path, sha256}}.")
    files = [
        {
            "path": values.matching(
                str(file["path"]).replace("%2B", "+"),
                f"A path in {subject}",
                _PATH,
                "relative, to a NAME_VERSION_amd64.deb",
            ),
            "sha256": values.sha256(str(file["sha256"]).strip(), f"A sha256 in {subject}"),
        }
        for file in given
    ]
    packages = versions(files)
    if missing := [package for package in _REQUIRED if package not in packages]:
        raise UsageError(f"There is no file for {', '.join(missing)} in {subject}. A set is installed whole.")
    if len({file["sha256"] for file in files}) != len(files) or len(packages) != len(files):
        raise UsageError(f"A package or a hash stands twice in {subject}. Remove one.")
    return files


def _is_file(entry: object) -> bool:
    return isinstance(entry, Mapping) and set(entry) == {"path", "sha256"}
