"""Signing keys, accepted by fingerprint only."""

import itertools
import shutil
import tempfile
import time
from collections.abc import Collection
from pathlib import Path

from .. import download, process
from ..errors import XpuciError
from ..spec.own_sources import Key

_MAX_KEY_BYTES = 1 << 20
# Columns of gpg's listing.
_VALIDITY, _EXPIRY, _FINGERPRINT, _USES = 1, 6, 9, 11


def fetch(url: str, allowed: Collection[str], variable: str) -> bytes:
    """Return a keyring with the allowed, valid keys at `url`. Vendors' files hold other keys too; those are dropped."""
    with tempfile.TemporaryDirectory() as home:
        offered, ring = Path(home, "offered"), Path(home, "ring")
        download.fetch(url, offered, max_bytes=_MAX_KEY_BYTES)
        found = _primary_keys(offered, home)
        if not (accepted := [key.fingerprint for key in found if key.fingerprint in allowed and not key.flaw]):
            raise XpuciError(
                f"{download.shown(url)} holds {'the key ' + ', '.join(map(str, found)) if found else 'no key'}, and a "
                f"valid {' or '.join(allowed)} is expected. Nothing was trusted. Check the host's clock, and that "
                f"{variable.removesuffix('fingerprints')}url is where the vendor publishes its current key. If that is "
                f"a new key, confirm its fingerprint with the vendor and add it to {variable}."
            )
        process.output(_gpg(home, "--import", str(offered)), timeout=60)
        process.output(_gpg(home, "--output", str(ring), "--export", *accepted), timeout=60)
        return ring.read_bytes()


def read(ring: Path) -> list[Key]:
    """Return none for a keyring that is missing or cannot be checked, so that it is fetched again."""
    if not ring.exists() or not shutil.which("gpg"):
        return []
    with tempfile.TemporaryDirectory() as home:
        return _primary_keys(ring, home)


def _primary_keys(path: Path, home: str) -> list[Key]:
    outcome = process.run(_gpg(home, "--with-colons", "--show-keys", str(path)), timeout=60)
    # gpg also fails on a file that is no key, and that is an answer.
    if outcome.timed_out or outcome.returncode == process.NOT_STARTED:
        raise XpuciError(f"gpg did not run, so no key could be checked. Mend it and run again. {outcome.tail()}")
    rows = [line.split(":") for line in outcome.stdout.splitlines()]
    return [
        Key(following[_FINGERPRINT], _flaw(row))
        for row, following in itertools.pairwise(rows)
        if row[0] == "pub" and following[0] == "fpr"
    ]


def _flaw(row: list[str]) -> str | None:
    if row[_VALIDITY] == "e":
        return time.strftime("expired on %Y-%m-%d", time.gmtime(int(row[_EXPIRY])))
    if row[_VALIDITY] == "r":
        return "revoked"
    # A capital letter is a use that the key or one of its subkeys is still good for.
    return None if "S" in row[_USES] else "its signing subkey has expired or is missing"


def _gpg(home: str, *arguments: str) -> list[str]:
    return ["gpg", "--batch", "--no-options", "--no-autostart", "--homedir", home, *arguments]
