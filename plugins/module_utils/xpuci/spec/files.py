"""Root's files: what is wanted, what is there, and the difference. The plan and the host use this one comparison."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .work import Change, Diff, Kind, Work, new_file

MARK = "Written by xpuci"
_PRIVATE = 0o600
# For units that were written and that systemd has not read since, as after a run that was killed.
RELOAD = Change(Kind.FILE, "the runners' units are read again by systemd", waits_for_jobs=False)


@dataclass(frozen=True)
class File:
    path: str
    # None removes it.
    content: str | None = field(repr=False)
    mode: int = 0o644
    # A command that judges a draft, whose path it gets as its last argument.
    validate: tuple[str, ...] = ()
    # A running job would notice the change.
    waits_for_jobs: bool = False
    has_diff: bool = True

    @property
    def is_secret(self) -> bool:
        return self.mode == _PRIVATE

    @property
    def question(self) -> FileQuestion:
        if self.is_secret:
            return FileQuestion(self.path, secret_sha256=digest((self.content or "").encode()))
        return FileQuestion(self.path, may_show=self.has_diff)


@dataclass(frozen=True)
class FileQuestion:
    path: str
    # Its text may be sent back for a diff.
    may_show: bool = False
    # The host compares a secret itself: `-vvv` prints its answer, and a weak password can be guessed from a digest.
    secret_sha256: str = field(default="", repr=False)


@dataclass(frozen=True)
class FoundFile:
    # Empty for a secret, and for what is no file.
    sha256: str = ""
    mode: int = 0
    belongs_to_root: bool = False
    # xpuci did not write it.
    is_foreign: bool = False
    # It no longer holds what xpuci wrote.
    is_edited: bool = False
    # None unless a diff may show it.
    text: str | None = None
    # It has the digest that the question gave.
    has_the_secret: bool = False
    # Why it cannot be changed, should it have to be.
    problem: str | None = None

    def holds(self, content: str) -> bool:
        return self.has_the_secret or self.sha256 == digest(content.encode())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def compare(wanted: Sequence[File], found: Mapping[str, FoundFile]) -> Work:
    return sum((difference(file, found.get(file.path)) for file in wanted), Work())


def difference(file: File, found: FoundFile | None) -> Work:
    if file.content is None:
        return _change(file, found, Kind.REMOVAL, "") if found and not found.is_foreign else Work()
    if found is None:
        return Work([new_file(file.path, file.waits_for_jobs, _diff(file, FoundFile()))])
    if found.holds(file.content):
        if found.mode == file.mode and found.belongs_to_root:
            return Work()
        fate = f" gets the owner root and the mode {file.mode:04o} back"
        return _change(replace(file, has_diff=False), found, Kind.FILE, fate)
    if found.is_foreign:
        return Work(
            refusals=[
                f"xpuci needs {file.path}, and did not write what is there. That was left as it is. "
                "Give it another name, then rerun site.yml."
            ]
        )
    return _change(file, found, Kind.FILE, " is rewritten")


def _change(file: File, found: FoundFile, kind: Kind, fate: str) -> Work:
    if found.problem:
        return Work(refusals=[found.problem])
    if found.is_edited:
        fate += "; a copy keeps someone's edits"
    return Work([Change(kind, f"{file.path}{fate}", waits_for_jobs=file.waits_for_jobs, diff=_diff(file, found))])


def _diff(file: File, found: FoundFile) -> Diff | None:
    before, after = found.text or "", file.content or ""
    return Diff(file.path, before, after) if file.question.may_show and before != after else None
