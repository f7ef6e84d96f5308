"""Signing keys, accepted by fingerprint only."""

import itertools
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

from .. import download, process
from ..errors import XpuciError

_MAX_KEY_BYTES = 1 << 20


def fetch(url: str, allowed: Collection[str]) -> bytes:
    """Return a keyring with the allowed keys at `url`. Vendors' files hold other keys too; those are dropped."""
    with tempfile.TemporaryDirectory() as home:
        offered, ring = Path(home, "offered"), Path(home, "ring")
        download.fetch(url, offered, max_bytes=_MAX_KEY_BYTES)
        found = _primary_keys(offered, home)
        if not (accepted := [fingerprint for fingerprint in found if fingerprint in allowed]):
            raise XpuciError(
                f"{url} holds {'the key ' + ', '.join(found) if found else 'no key'}, and {', '.join(allowed)} is "
                "expected. Nothing was trusted. Check the address; if the vendor has changed its key, confirm the new "
                "fingerprint with the vendor and add it to the *_key_fingerprints variable."
            )
        process.output(_gpg(home, "--import", str(offered)), timeout=60)
        process.output(_gpg(home, "--output", str(ring), "--export", *accepted), timeout=60)
        return ring.read_bytes()


def holds_only(ring: Path, allowed: Collection[str]) -> bool:
    """Whether `ring` has an allowed key that has not expired, and no other key."""
    if not ring.exists() or not shutil.which("gpg"):
        return False
    with tempfile.TemporaryDirectory() as home:
        found = _primary_keys(ring, home)
    return any(found.values()) and set(found) <= set(allowed)


def _primary_keys(path: Path, home: str) -> dict[str, bool]:
    """Map each fingerprint to whether the key is still valid."""
    listing = process.run(_gpg(home, "--with-colons", "--show-keys", str(path)), timeout=60).stdout
    rows = [line.split(":") for line in listing.splitlines()]
    return {
        following[9]: row[1] not in ("e", "r")
        for row, following in itertools.pairwise(rows)
        if row[0] == "pub" and following[0] == "fpr"
    }


def _gpg(home: str, *arguments: str) -> list[str]:
    return ["gpg", "--batch", "--no-options", "--no-autostart", "--homedir", home, *arguments]
