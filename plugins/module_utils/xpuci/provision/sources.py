"""The apt sources that xpuci adds, each trusted for one checked key."""

from __future__ import annotations

import contextlib
import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from .. import store
from ..errors import XpuciError
from ..ownership import Claim, Handback, Ledger
from ..spec import own_sources, source_entries
from ..spec.apt_source import Source
from ..spec.own_sources import NAMES, FoundSource, keyring, source_file
from ..spec.source_entries import Entry
from ..spec.work import Change, Kind, Work
from . import foreign_sources, keys


def _present() -> dict[Path, bytes]:
    return {path: path.read_bytes() for name in NAMES for path in (source_file(name), keyring(name)) if path.exists()}


def _claim(content: bytes) -> Claim:
    return Claim(hashlib.sha256(content).hexdigest())


LEDGER = Ledger("sources", lambda: {str(path): _claim(content) for path, content in _present().items()})


def find() -> dict[str, FoundSource]:
    """By name, those of xpuci's sources of which the host has the file or the keyring."""
    return {name: _find(name) for name in NAMES if source_file(name).exists() or keyring(name).exists()}


def ensure(wanted: Sequence[Source], conflicting: Sequence[str]) -> Work:
    """Add `wanted`, and remove xpuci's other sources at the addresses of `conflicting`."""
    difference = own_sources.compare(wanted, conflicting, find(), foreign_sources.entries())
    work, contents = difference.work, dict[Path, bytes | None]()
    if work.refusals:
        raise XpuciError("\n".join(work.refusals))
    for name in difference.to_remove:
        contents |= {source_file(name): None, keyring(name): None}
    for source in difference.to_write:
        contents[keyring(source.name)] = _fetch_keys(source)
        contents[source_file(source.name)] = own_sources.render(source).encode()
    for source, flaw in difference.lapsed:
        try:
            contents[keyring(source.name)] = _fetch_keys(source)
            work.changes.append(Change(Kind.FILE, f"{keyring(source.name)} is renewed", waits_for_jobs=False))
        except XpuciError as error:
            # Until the vendor extends the key, a host that has its packages can do without it.
            work.warnings.append(f"{flaw} Renewing failed: {error}")
    for path, content in contents.items():
        if _read(path) != content:
            _write(path, content)
    return work


@contextlib.contextmanager
def undone_on_failure() -> Iterator[None]:
    before = {path: (content, path.stat().st_mode & 0o777) for path, content in _present().items()}
    try:
        yield
    except BaseException:
        for path in before.keys() | _present().keys():
            content, mode = before.get(path, (None, 0))
            if _read(path) != content:
                _write(path, content, mode)
        raise


def add_backports(codename: str) -> None:
    """Debian's backports come from wherever the host gets Debian."""
    text = "\n\n".join(re.sub(r"(?m)#.*$", "", path.read_text(errors="replace")) for path in source_entries.files())
    if f"{codename}-backports" in text:
        return
    suite = rf"(?<![\w/-]){re.escape(codename)}(?![\w/-])"
    stanzas = [stanza for stanza in re.split(r"\n\s*\n", text) if re.search(rf"(?im)^Suites:.*{suite}", stanza)]
    addresses = [
        *re.findall(rf"(?m)^\s*deb\s+(?:\[.*?\]\s+)?(\S+)\s+{suite}.*\bmain\b", text),
        *(
            address
            for stanza in stanzas
            if re.search(r"(?im)^Components:.*\bmain\b", stanza)
            for address in re.findall(r"(?im)^URIs:\s*(\S+)", stanza)
        ),
    ]
    if not addresses:
        raise XpuciError(f"The kernel must come from {codename}-backports. Add that suite to the host's apt sources.")
    content = (
        f"Types: deb\nURIs: {addresses[0]}\nSuites: {codename}-backports\nComponents: main non-free-firmware\n"
        "Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg\n"
    )
    _write(source_file("backports"), content.encode(), 0o600 if "@" in content else 0o644)


def give_back(names: Collection[str], check_mode: bool) -> Handback:
    """Put back the sources that were switched off, and remove xpuci's own of these names."""
    handback = foreign_sources.switch_on(check_mode)
    theirs, claims = foreign_sources.entries(), LEDGER.read()
    for name in NAMES:
        paths = [path for path in (source_file(name), keyring(name)) if path.exists()]
        # Beside a source that has come back for the same repository, ours would stop apt.
        has_twin = FoundSource(entries=_entries(name)).has_twin(theirs)
        if has_twin or name in names:
            if has_twin or all(claims.get(str(path)) == _claim(path.read_bytes()) for path in paths):
                handback.removed += map(str, paths)
                if not check_mode:
                    for path in paths:
                        _write(path, None)
            else:
                handback.left += [f"{path}: someone has changed this source since" for path in paths]
        else:
            handback.left += [f"{path}: the packages that stay get their updates through it" for path in paths]
    return handback


def _find(name: str) -> FoundSource:
    if (content := _read(source_file(name))) is None:
        return FoundSource()
    text = own_sources.without_logins(content.decode(errors="replace"))
    try:
        trusted = keys.read(keyring(name))
    except XpuciError:
        # A key that cannot be checked is fetched again, and that step then says what is wrong with gpg.
        trusted = []
    return FoundSource(_claim(content).value, text, _entries(name), trusted)


def _fetch_keys(source: Source) -> bytes:
    return keys.fetch(source.key_url, source.key_fingerprints, source.key_variable)


def _entries(name: str) -> list[Entry]:
    return source_entries.entries(source_file(name)) if source_file(name).exists() else []


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _write(path: Path, content: bytes | None, mode: int = 0o644) -> None:
    """None removes the file."""
    if content is None:
        path.unlink()
        LEDGER.release([str(path)])
    else:
        LEDGER.claim({str(path): _claim(content)})
        store.write_atomically(path, content, path.stat().st_mode & 0o777 if path.exists() else mode)
