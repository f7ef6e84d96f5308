"""Writes and reads .deb files. They are not compressed: a host unpacks them far more often than they are built."""

import email
import io
import os
import tarfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

_MAGIC = b"!<arch>\n"
_HEADER_SIZE = 60
# Fixed, so that the same inputs give the same hash.
_MTIME = 1_750_000_000
LDCONFIG = {"triggers": "activate-noawait ldconfig\n"}


class Link(str):
    """The target of a symbolic link."""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    # Path on the host -> text, bytes, a Link, or the Path of a file to copy.
    files: dict = field(default_factory=dict)
    # Depends, Conflicts and the like.
    relations: dict = field(default_factory=dict)
    # Maintainer scripts and triggers.
    scripts: dict = field(default_factory=dict)
    # Debian's packages whose files it also holds.
    repacked: tuple = ()

    @property
    def file_name(self):
        return f"{self.name}_{self.version.split(':')[-1]}_amd64.deb"

    def write(self, folder):
        fields = {
            "Package": self.name,
            "Version": self.version,
            "Architecture": "amd64",
            "Maintainer": "xpuci lab",
            **self.relations,
            "Description": f"the lab's stand-in for {self.name}",
        }
        control = "".join(f"{name}: {value}\n" for name, value in fields.items())
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / self.file_name).open("wb") as deb:
            deb.write(_MAGIC + _header("debian-binary", 4) + b"2.0\n")
            _append_tar(deb, "control.tar", {"control": control, **self.scripts})
            _append_tar(deb, "data.tar", self.files, self.repacked)
        return folder / self.file_name


def control_text(deb):
    return read_files(deb, "control")["control"].decode()


def fields(deb):
    return email.message_from_string(control_text(deb))


def read_files(deb, part="data"):
    """Return the content of each regular file in the `data` or `control` part."""
    with _open_part(deb, part) as tar:
        return {os.path.normpath(file.name): tar.extractfile(file).read() for file in tar if file.isfile()}


def _open_part(deb, part):
    with deb.open("rb") as archive:
        archive.seek(len(_MAGIC))
        while header := archive.read(_HEADER_SIZE):
            size = int(header[48:58])
            if header.startswith(f"{part}.tar".encode()):
                return tarfile.open(fileobj=io.BytesIO(archive.read(size)))
            archive.seek(size + size % 2, os.SEEK_CUR)
    raise ValueError(f"{deb} has no {part} part")


def _header(name, size):
    return f"{name:<16}{_MTIME:<12}{0:<6}{0:<6}{100644:<8}{size:<10}`\n".encode()


def _append_tar(deb, name, files, repacked=()):
    start = deb.tell()
    deb.write(_header(name, 0))
    with tarfile.open(fileobj=deb, mode="w", format=tarfile.GNU_FORMAT, copybufsize=1 << 20) as tar:
        for source in repacked:
            with _open_part(source, "data") as original:
                for member in original:
                    tar.addfile(member, original.extractfile(member) if member.isfile() else None)
        add_files(tar, files)
    # The size is known only now. It is a multiple of 512, so the member needs no padding.
    size = deb.tell() - start - _HEADER_SIZE
    deb.seek(start)
    deb.write(_header(name, size))
    deb.seek(0, os.SEEK_END)


def add_files(tar, files):
    files = {PurePosixPath(path.lstrip("/")): content for path, content in files.items()}
    present = set(map(PurePosixPath, tar.getnames()))
    for folder in sorted({parent for path in files for parent in path.parents[:-1]} - present):
        tar.addfile(_member(folder, 0o755, type=tarfile.DIRTYPE))
    # dpkg wants links after what they point to.
    for path, content in sorted(files.items(), key=lambda item: (isinstance(item[1], Link), item[0])):
        if isinstance(content, Link):
            tar.addfile(_member(path, 0o777, type=tarfile.SYMTYPE, linkname=str(content)))
        elif isinstance(content, Path):
            status = content.stat()
            with content.open("rb") as stream:
                tar.addfile(_member(path, 0o755 if status.st_mode & 0o100 else 0o644, size=status.st_size), stream)
        else:
            data = content.encode() if isinstance(content, str) else content
            tar.addfile(_member(path, 0o755 if data.startswith(b"#!") else 0o644, size=len(data)), io.BytesIO(data))


def _member(path, mode, **attributes):
    member = tarfile.TarInfo(f"./{path}")
    for name, value in {"mode": mode, "mtime": _MTIME, "uname": "root", "gname": "root", **attributes}.items():
        setattr(member, name, value)
    return member
