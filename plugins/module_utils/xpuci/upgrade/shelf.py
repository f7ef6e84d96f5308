"""Package files kept on the host by their SHA-256, so that a rollback needs no repository."""

import os
import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from .. import download, process, store
from ..errors import XpuciError
from ..provision.apt import Apt
from ..provision.package_claims import KEPT
from . import firmware
from .records import FOLDER

APT_ARCHIVES = Path("/var/cache/apt/archives")
_MAX_FILE_BYTES = 4 << 30


def _folder() -> Path:
    """xpuci_data_folder gives the files a folder of their own, so that the records stay on the root disk."""
    return FOLDER / "packages" if (FOLDER / "packages").is_dir() else FOLDER


def path(sha256: str) -> Path:
    return _folder() / f"{sha256}.deb"


def is_sound(sha256: str | None) -> bool:
    return bool(sha256 and path(sha256).exists() and download.digest(path(sha256)) == sha256)


def fetch(sha256: str, url: str) -> tuple[str, str]:
    """Return the package's name and version."""
    download.fetch(url, path(sha256), max_bytes=_MAX_FILE_BYTES, sha256=sha256)
    return describe(sha256)


def fetch_from_apt(versions: Mapping[str, str], apt: Apt) -> dict[str, str]:
    """Return each package's SHA-256."""
    files = {}
    store.make_directory(_folder())
    with tempfile.TemporaryDirectory(dir=_folder()) as scratch:
        if versions:
            apt.download(versions, Path(scratch))
        for file in Path(scratch).glob("*.deb"):
            files[file.name.partition("_")[0]] = sha256 = download.digest(file)
            file.replace(path(sha256))
    return files


def obtain(versions: Mapping[str, str], apt: Apt) -> dict[str, str]:
    """Return the SHA-256 of each of these packages that the shelf, apt's sources or apt's cache can supply."""
    if not versions:
        return {}
    files = {name: file.stem for file in _folder().glob("*.deb") if (name := _one_of(file, versions))}
    files = {name: sha256 for name, sha256 in files.items() if is_sound(sha256)}
    for name, offers in apt.offers(versions.keys() - files.keys()).items():
        if versions[name] in (offer.version for offer in offers):
            try:
                files |= fetch_from_apt({name: versions[name]}, apt)
            except XpuciError:
                # The list of a repository that cannot be reached any more still names the file.
                apt.warnings.append(f"apt lists {name} {versions[name]}, but could not download it.")
    for name in versions.keys() - files.keys():
        for file in APT_ARCHIVES.glob(f"{name}_*.deb"):
            # No signed list vouches for it, so it is at least read to its end.
            if _one_of(file, {name: versions[name]}) and process.run(["dpkg-deb", "--contents", file], timeout=900).ok:
                files[name] = download.digest(file)
                store.make_directory(_folder())
                shutil.copyfile(file, path(files[name]))
    return files


def _one_of(file: Path, versions: Mapping[str, str]) -> str | None:
    """The name of the file's package, if it is one of these in that very version."""
    listing = process.run(
        ["dpkg-deb", "--show", "--showformat=${Package} ${Version} ${Architecture}", file], timeout=120
    )
    name, _, rest = listing.stdout.partition(" ")
    return name if name in versions and rest in (f"{versions[name]} amd64", f"{versions[name]} all") else None


def build_firmware(files: Sequence[firmware.FirmwareFile]) -> str:
    """Return the package's SHA-256."""
    store.make_directory(_folder())
    with tempfile.TemporaryDirectory(dir=_folder()) as scratch:
        package = Path(scratch, "firmware.deb")
        firmware.build(files, package)
        sha256 = download.digest(package)
        package.replace(path(sha256))
    return sha256


def describe(sha256: str) -> tuple[str, str]:
    listing = process.output(["dpkg-deb", "--show", str(path(sha256))], timeout=120)
    name, version = listing.split()
    return name.partition(":")[0], version


def flush(files: Collection[str]) -> None:
    """A power cut during the install must find them whole."""
    for sha256 in files:
        with path(sha256).open("rb") as stream:
            os.fsync(stream.fileno())


def keep_only(files: Collection[str]) -> None:
    """The files of replaced packages stay too, until those are given back."""
    replaced = {claim.value for claim in KEPT.read().values()}
    for file in _folder().glob("*.deb"):
        if file.stem not in files and file.stem not in replaced:
            file.unlink()
