"""Package files kept on the host by their SHA-256, so that a rollback needs no repository."""

import functools
import os
import shutil
import tempfile
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .. import download, process, store
from ..errors import XpuciError
from ..provision.apt import Apt
from ..provision.package_claims import KEPT
from ..spec.firmware_files import FirmwareFile
from ..spec.stack_records import FOLDER
from . import firmware

APT_ARCHIVES = Path("/var/cache/apt/archives")
_MAX_FILE_BYTES = 4 << 30
# By SHA-256, how each file stood when it was found to have that hash. A compiler is gigabytes, which take seconds.
_verified: dict[str, str] = {}


def _folder() -> Path:
    """xpuci_data_folder gives the files a folder of their own, so that the records stay on the root disk."""
    return FOLDER / "packages" if (FOLDER / "packages").is_dir() else FOLDER


def path(sha256: str) -> Path:
    return _folder() / f"{sha256}.deb"


def is_sound(sha256: str | None) -> bool:
    if not (sha256 and path(sha256).exists()):
        return False
    stamp = _stamp(sha256)
    if stamp and _verified.get(sha256) == stamp:
        return True
    if download.digest(path(sha256)) != sha256:
        return False
    _verified[sha256] = stamp
    return True


def verified() -> dict[str, str]:
    """The files that this process has hashed. The controller hands them on within its run, and to no later one."""
    return dict(_verified)


def take_as_verified(stamps: Mapping[str, str]) -> None:
    _verified.update(stamps)


def _stamp(sha256: str) -> str:
    """Any write to the file moves this. It is empty for a file that anyone but root could be writing to."""
    status = path(sha256).stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o022:
        return ""
    return f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def fetch(sha256: str, url: str) -> tuple[str, str]:
    """Return the package's name and version."""
    download.fetch(url, path(sha256), max_bytes=_MAX_FILE_BYTES, sha256=sha256)
    _verified[sha256] = _stamp(sha256)
    return describe(sha256)


def fetch_from_apt(versions: Mapping[str, str], apt: Apt) -> dict[str, str]:
    """Return each package's SHA-256."""
    files = {}
    store.make_directory(_folder())
    with tempfile.TemporaryDirectory(dir=_folder()) as scratch:
        checked = apt.download(versions, Path(scratch)) if versions else {}
        for file in list(Path(scratch).glob("*.deb")):
            name = file.name.partition("_")[0]
            files[name] = sha256 = checked.get(file.name) or download.digest(file)
            file.replace(path(sha256))
            _verified[sha256] = _stamp(sha256)
    return files


def obtain(versions: Mapping[str, str], apt: Apt) -> dict[str, str]:
    """Return the SHA-256 of each of these packages that the deb cache, apt's sources or apt's cache can supply."""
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


def build_firmware(files: Sequence[FirmwareFile]) -> str:
    """Return the package's SHA-256."""
    store.make_directory(_folder())
    with tempfile.TemporaryDirectory(dir=_folder()) as scratch:
        package = Path(scratch, "firmware.deb")
        firmware.build(files, package)
        sha256 = download.digest(package)
        package.replace(path(sha256))
    return sha256


@functools.cache
def describe(sha256: str) -> tuple[str, str]:
    listing = process.output(["dpkg-deb", "--show", str(path(sha256))], timeout=120)
    name, version = listing.split()
    return name.partition(":")[0], version


def versions_in(files: Mapping[str, str]) -> dict[str, str]:
    """By package, for its file's SHA-256. A compiler brings dozens, and each takes a run of dpkg-deb."""
    with ThreadPoolExecutor() as pool:
        return {name: version for name, (_, version) in zip(files, pool.map(describe, files.values()), strict=True)}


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
