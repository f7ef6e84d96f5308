"""The apt sources that xpuci adds, each trusted for one checked key."""

from __future__ import annotations

import contextlib
import hashlib
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import store
from ..errors import XpuciError
from ..inventory import values
from ..ownership import Claim, Handback, Ledger
from . import foreign_sources, keys, source_entries
from .source_entries import Entry

_NAMES = ("backports", "docker", "intel-lts", "intel-omix", "intel-ppa", "oneapi")


@dataclass(frozen=True)
class Source:
    name: str
    url: str
    suite: str
    component: str
    key_url: str
    key_fingerprints: list[str]
    # The variable that lists them, for errors to name.
    key_variable: str

    @classmethod
    def from_variables(
        cls, name: str, suite: str, component: str, variables: Mapping[str, Any], prefix: str, url_suffix: str
    ) -> Source:
        url, key_url, allowed = f"{prefix}_{url_suffix}", f"{prefix}_key_url", f"{prefix}_key_fingerprints"
        return cls(
            name,
            values.url(variables[url], url),
            suite,
            component,
            values.url(variables[key_url], key_url),
            values.fingerprints(variables[allowed], allowed),
            allowed,
        )

    def fetch_keys(self) -> bytes:
        return keys.fetch(self.key_url, self.key_fingerprints, self.key_variable)

    @property
    def origin(self) -> str:
        """As `apt-cache madison` prints it, in the form of `source_entries.address`."""
        return f"{source_entries.address(self.url)} {self.suite}/{self.component}"

    def twins(self, entries: Iterable[Entry]) -> list[Entry]:
        """apt refuses to run when two entries for one repository name different keys, so ours yields to these."""
        return [entry for entry in entries if entry.is_for(self.url, self.suite)]

    def complaint(self, entries: Iterable[Entry]) -> str | None:
        twins = self.twins(entries)
        if not twins or any(self.component in twin.components for twin in twins):
            return None
        return (
            f"{twins[0].file} has an entry for {source_entries.address(self.url)} {self.suite} that offers no packages "
            f"of the component {self.component}, and apt takes no second entry with another key. Add that component "
            "to it, or comment it out."
        )


def rivals(entries: Iterable[Entry], wanted: Collection[Source], conflicting: Sequence[str]) -> list[Entry]:
    """The entries at the addresses of `conflicting` that stand in for none of `wanted`."""
    return [it for it in entries if it.is_within(conflicting) and not any(source.twins([it]) for source in wanted)]


def source_file(name: str) -> Path:
    return source_entries.APT / "sources.list.d" / f"xpuci-{name}.sources"


def keyring(name: str) -> Path:
    return source_entries.APT / "keyrings" / f"xpuci-{name}.gpg"


def _present() -> dict[Path, bytes]:
    return {path: path.read_bytes() for name in _NAMES for path in (source_file(name), keyring(name)) if path.exists()}


def _claim(content: bytes) -> Claim:
    return Claim(hashlib.sha256(content).hexdigest())


LEDGER = Ledger("sources", lambda: {str(path): _claim(content) for path, content in _present().items()})


def ensure(
    wanted: Sequence[Source], conflicting: Sequence[str], check_mode: bool, warn: Callable[[str], None]
) -> list[Path]:
    """Add `wanted`, and remove xpuci's other sources at the addresses of `conflicting`. Return what changed."""
    theirs, contents = foreign_sources.entries(), dict[Path, bytes | None]()
    for name in _NAMES:
        is_rival = any(entry.is_within(conflicting) for entry in _entries(name))
        # Also another role's, because apt may not run at all beside a twin that someone has added.
        if (is_rival or _has_twin(name, theirs)) and name not in (source.name for source in wanted):
            contents |= {source_file(name): None, keyring(name): None}
    for source in wanted:
        if complaint := source.complaint(theirs):
            raise XpuciError(complaint)
        if source.twins(theirs):
            contents |= {source_file(source.name): None, keyring(source.name): None}
        else:
            contents |= _due(source, check_mode, warn)
    changed = [path for path, content in contents.items() if _read(path) != content]
    if not check_mode:
        for path in changed:
            _write(path, contents[path])
    return changed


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
    for name in _NAMES:
        paths = [path for path in (source_file(name), keyring(name)) if path.exists()]
        # Beside a source that has come back for the same repository, ours would stop apt.
        has_twin = _has_twin(name, theirs)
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


def _due(source: Source, check_mode: bool, warn: Callable[[str], None]) -> dict[Path, bytes]:
    path, ring, text = source_file(source.name), keyring(source.name), _render(source)
    trusted = keys.read(ring) if _read(path) == text else []
    if not trusted or any(key.fingerprint not in source.key_fingerprints for key in trusted):
        return {ring: b"" if check_mode else source.fetch_keys(), path: text}
    if lapsed := [str(key) for key in trusted if key.flaw]:
        # Vendors extend their keys. Until this one does, a host that has its packages can do without it.
        try:
            return {ring: source.fetch_keys()}
        except XpuciError as error:
            warn(f"apt's key for the source xpuci-{source.name} is {', '.join(lapsed)}. Renewing failed: {error}")
    return {}


def _entries(name: str) -> list[Entry]:
    return source_entries.entries(source_file(name)) if source_file(name).exists() else []


def _has_twin(name: str, theirs: Sequence[Entry]) -> bool:
    return any(
        other.is_for(entry.addresses[0], suite)
        for entry in _entries(name)
        for suite in entry.suites
        for other in theirs
    )


def _render(source: Source) -> bytes:
    return (
        f"# Written by xpuci. Allowed keys: {' '.join(source.key_fingerprints)}\n"
        f"Types: deb\nURIs: {source.url}\nSuites: {source.suite}\nComponents: {source.component}\n"
        f"Architectures: amd64\nSigned-By: {keyring(source.name)}\n"
    ).encode()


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
