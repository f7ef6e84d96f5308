"""Writes the indexes of apt repositories."""

import hashlib
import os
from email.utils import formatdate

from . import deb


def write_suite(root, suite, components, origin):
    """Write dists/`suite`. `components` maps each name to its .deb files, which are below `root`."""
    folder = root / "dists" / suite
    hashes = ""
    for component, debs in components.items():
        index = folder / component / "binary-amd64/Packages"
        index.parent.mkdir(parents=True)
        index.write_text(_index(root, debs))
        hashes += f" {sha256(index)} {index.stat().st_size} {index.relative_to(folder)}\n"
    (folder / "Release").write_text(
        f"Origin: {origin}\nLabel: {origin}\nSuite: {suite}\nCodename: {suite}\nDate: {formatdate(usegmt=True)}\n"
        f"Architectures: amd64\nComponents: {' '.join(components)}\nSHA256:\n{hashes}"
    )


def link_into(folder, path):
    # apt writes an epoch's colon as %3a, which a web server would decode.
    link = folder / path.name.replace("%3a", "_")
    folder.mkdir(parents=True, exist_ok=True)
    os.link(path, link)
    return link


def sha256(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _index(root, debs):
    return "\n".join(
        f"{deb.control_text(path).rstrip()}\nFilename: {path.relative_to(root)}\n"
        f"Size: {path.stat().st_size}\nSHA256: {sha256(path)}\n"
        for path in sorted(debs)
    )
