"""xpuci's apt sources: what is there, and how it differs from what is wanted. The plan and the host both use this."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import source_entries
from .apt_source import Source
from .files import digest
from .source_entries import Entry
from .work import Change, Diff, Kind, Work

NAMES = ("backports", "docker", "intel-lts", "intel-omix", "intel-ppa", "oneapi")
# Checking a key and reaching a repository need these packages.
TOOLS = ("gpg", "ca-certificates")


@dataclass(frozen=True)
class Key:
    fingerprint: str
    # Why apt would not accept its signatures, such as "expired on 2027-08-21".
    flaw: str | None

    def __str__(self) -> str:
        return f"{self.fingerprint} ({self.flaw})" if self.flaw else self.fingerprint


@dataclass(frozen=True)
class FoundSource:
    # Of the source's file. None if only its keyring is there.
    sha256: str | None = None
    # With no login in any address.
    text: str = ""
    entries: list[Entry] = field(default_factory=list)
    # Empty also if the keyring is missing or cannot be checked.
    keys: list[Key] = field(default_factory=list)

    def has_twin(self, theirs: Sequence[Entry]) -> bool:
        return any(
            other.is_for(entry.addresses[0], suite)
            for entry in self.entries
            for suite in entry.suites
            for other in theirs
        )


@dataclass
class Difference:
    work: Work = field(default_factory=Work)
    # By name.
    to_remove: list[str] = field(default_factory=list)
    # Each with its key.
    to_write: list[Source] = field(default_factory=list)
    # Each with what is wrong with its key. Vendors extend their keys, so it is fetched again.
    lapsed: list[tuple[Source, str]] = field(default_factory=list)


def source_file(name: str) -> Path:
    return source_entries.APT / "sources.list.d" / f"xpuci-{name}.sources"


def keyring(name: str) -> Path:
    return source_entries.APT / "keyrings" / f"xpuci-{name}.gpg"


def render(source: Source) -> str:
    return (
        f"# Written by xpuci. Allowed keys: {' '.join(source.key_fingerprints)}\n"
        f"Types: deb\nURIs: {source.url}\nSuites: {source.suite}\nComponents: {source.component}\n"
        f"Architectures: amd64\nSigned-By: {keyring(source.name)}\n"
    )


def without_logins(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def compare(
    wanted: Sequence[Source], conflicting: Sequence[str], ours: Mapping[str, FoundSource], theirs: Sequence[Entry]
) -> Difference:
    """What it takes to have `wanted`, and none of xpuci's other sources at the addresses of `conflicting`."""
    difference = Difference()
    for name, found in ours.items():
        is_wanted = any(source.name == name for source in wanted)
        is_rival = any(entry.is_within(conflicting) for entry in found.entries)
        # Also another role's, because apt may not run at all beside a twin that someone has added.
        if not is_wanted and (is_rival or found.has_twin(theirs)):
            _remove(difference, name, found)
    for source in wanted:
        if complaint := source.complaint(theirs):
            difference.work.refusals.append(complaint)
        elif not source.twins(theirs):
            _keep_up(difference, source, ours.get(source.name, FoundSource()))
        elif source.name in ours:
            _remove(difference, source.name, ours[source.name])
    return difference


def _remove(difference: Difference, name: str, found: FoundSource) -> None:
    path = str(source_file(name))
    difference.to_remove.append(name)
    difference.work.changes.append(
        Change(Kind.REMOVAL, f"{path}, with its key", waits_for_jobs=False, diff=Diff(path, found.text, ""))
    )


def _keep_up(difference: Difference, source: Source, found: FoundSource) -> None:
    path, text = str(source_file(source.name)), render(source)
    if found.sha256 != digest(text.encode()):
        line = f"{path} is {'rewritten' if found.sha256 else 'created'}, with its key"
        change = Change(Kind.FILE, line, waits_for_jobs=False, diff=Diff(path, found.text, without_logins(text)))
    elif not found.keys or any(key.fingerprint not in source.key_fingerprints for key in found.keys):
        change = Change(Kind.FILE, f"{keyring(source.name)} is fetched again", waits_for_jobs=False)
    else:
        if flawed := [str(key) for key in found.keys if key.flaw]:
            difference.lapsed.append((source, f"apt's key for the source xpuci-{source.name} is {', '.join(flawed)}."))
        return
    difference.to_write.append(source)
    difference.work.changes.append(change)
