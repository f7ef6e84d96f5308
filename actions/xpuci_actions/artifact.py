"""A build's artifact: wheels in dist/, and a manifest of their commit and hashes.

The manifest's own SHA-256, the digest, travels between jobs as an output. Any job of a run can replace an
artifact, but none can change another job's outputs.
"""

from __future__ import annotations

import hashlib
import re
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from email.parser import BytesHeaderParser
from pathlib import Path

from plugins.module_utils.xpuci import store
from plugins.module_utils.xpuci.errors import XpuciError

SCHEMA = 1
MANIFEST = "manifest.json"
DIST = "dist"
_WHEEL_NAME = re.compile(r"(?P<project>[\w.]+)-(?P<version>[\w.+!]+)(-[\w.]+){3,4}\.whl", re.ASCII)
_METADATA_BYTES = 1 << 20


@dataclass(frozen=True)
class Wheel:
    file: str
    python: str
    project: str
    version: str
    sha256: str


@dataclass(frozen=True)
class _Manifest:
    commit: str
    image: str
    wheels: list[Wheel]


def describe(path: Path, python: str) -> Wheel:
    named = _WHEEL_NAME.fullmatch(path.name)
    if not named:
        raise XpuciError(f"{path.name!r} is not named as a wheel is: <project>-<version>-<python>-<abi>-<platform>.")
    try:
        with zipfile.ZipFile(path) as archive:
            [member] = [name for name in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name)]
            with archive.open(member) as stream:
                metadata = BytesHeaderParser().parsebytes(stream.read(_METADATA_BYTES))
    except (zipfile.BadZipFile, ValueError) as error:
        raise XpuciError(f"{path.name} is not a wheel with one METADATA file: {error}") from error
    project, version = normalise(str(metadata["Name"])), str(metadata["Version"])
    if (project, version) != (normalise(named["project"]), named["version"]):
        raise XpuciError(f"{path.name} holds {project} {version}. Set the name and version before the build.")
    return Wheel(path.name, python, project, version, sha256(path))


def seal(folder: Path, commit: str, image: str, wheels: Sequence[Wheel]) -> str:
    """Write the manifest and return the digest."""
    store.save(folder / MANIFEST, SCHEMA, asdict(_Manifest(commit, image, list(wheels))))
    return sha256(folder / MANIFEST)


def verify(folder: Path, digest: str, commit: str) -> list[Wheel]:
    """Return the wheels, if `folder` holds exactly the bytes that `digest` stands for, built from `commit`."""
    found = sha256(folder / MANIFEST) if (folder / MANIFEST).is_file() else "missing"
    if found != digest:
        raise _swapped(f"its manifest's SHA-256 is {found}, not {digest}")
    manifest = store.read(folder / MANIFEST, SCHEMA, _Manifest, "Build the wheels again.")
    if manifest is None or manifest.commit != commit:
        raise XpuciError(f"Wrong commit: the wheels were built from {manifest and manifest.commit}, not {commit}.")
    wheels = manifest.wheels
    expected = {wheel.file: wheel.sha256 for wheel in wheels}
    present = {path.name: sha256(path) if path.is_file() else "" for path in (folder / DIST).glob("*")}
    if differing := sorted({name for name, _ in expected.items() ^ present.items()}):
        raise _swapped(f"these files are changed, missing or added: {', '.join(differing)}")
    return wheels


def normalise(project: str) -> str:
    return re.sub(r"[-_.]+", "-", project).lower()


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _swapped(difference: str) -> XpuciError:
    return XpuciError(
        f"This is not the artifact that was built: {difference}. Pass `artifact-id` and `digest` from the same build."
    )
