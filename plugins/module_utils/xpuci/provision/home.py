"""The Hugging Face token file and cache in a runner's home. Jobs can write there, so the user makes them, not root."""

from __future__ import annotations

import contextlib
import os
import pwd
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import process, untrusted_files
from ..ownership import Claim, Ledger
from ..spec.accounts import NO_TOKEN, Token
from ..spec.files import digest
from ..spec.work import Kind
from .account_claims import Origin
from .changes import Action, Changes

TOKEN_FILE, CACHE = "huggingface_token.txt", ".cache/huggingface"
# Where someone else's token file waits while xpuci's is in its place.
SET_ASIDE = f"{TOKEN_FILE}.before-xpuci"
# By account, the SHA-256 of the file that xpuci wrote.
TOKENS = Ledger("huggingface-tokens")
_WRITE = 'draft=$(mktemp "$0.XXXXXX") && cat >"$draft" && mv --force --no-target-directory "$draft" "$0"'
_MAX_BYTES = 1 << 16
_EMPTY = NO_TOKEN.sha256


@dataclass(frozen=True)
class _Found:
    exists: bool
    # None for a link, a folder, or a file that is not the user's own.
    digest: str | None = None
    is_private: bool = False


@dataclass(frozen=True)
class Home:
    account: pwd.struct_passwd
    origin: Origin

    @property
    def token_file(self) -> Path:
        return Path(self.account.pw_dir) / TOKEN_FILE

    def is_claimed(self) -> bool:
        return self._claimed() is not None

    def provide_cache(self, changes: Changes) -> None:
        if not (cache := Path(self.account.pw_dir) / CACHE).is_dir():
            changes.add(f"{self.account.pw_name} gets the folder {cache}", self._as_user("mkdir", "--parents", CACHE))

    def provide_token(self, changes: Changes, token: Token) -> None:
        """With no token, a file that is there is kept, and a missing one is made empty: SGLang's jobs read it."""
        found, claimed = self._look(), self._claimed()
        is_ours = claimed is not None and found.digest == claimed
        if token and found.digest != token.sha256:
            # Whatever stands in place of a token that xpuci wrote may be that token with a job's additions.
            is_theirs = found.exists and found.digest != _EMPTY and claimed in (None, _EMPTY)
            if is_theirs and self.origin is not Origin.INHERITED:
                move = self._as_user("mv", "--backup=numbered", "--no-target-directory", TOKEN_FILE, SET_ASIDE)
                changes.add(f"{self.token_file} is set aside as {SET_ASIDE}", move, kind=Kind.FILE)
            self._write(changes, token)
        elif not found.exists:
            self._write(changes, NO_TOKEN)
        else:
            if token and not is_ours and (claimed or self.origin is Origin.INHERITED):
                changes.record(self._claim(token))
            if found.digest and not found.is_private and (is_ours or self.origin is not Origin.LENT):
                close = self._as_user("chmod", "600", TOKEN_FILE)
                changes.add(f"{self.token_file} is made private", close, kind=Kind.FILE)

    def withdraw(self, changes: Changes, token: Token = NO_TOKEN) -> None:
        """Take back what xpuci wrote. `token` is the inventory's, by which a file from release 0.1.0 is known."""
        found, claimed = self._look(), self._claimed()
        ours = {claimed} - {None}
        if token and self.origin is not Origin.LENT:
            ours.add(token.sha256)
        if found.digest in ours:
            changes.add(f"{self.token_file} is deleted", self._as_user("rm", "--", TOKEN_FILE), kind=Kind.FILE)
        if claimed and self._has_set_aside() and (found.digest in ours or not found.exists):
            move = self._as_user("mv", "--no-target-directory", SET_ASIDE, TOKEN_FILE)
            changes.add(f"the earlier {self.token_file} is put back", move, kind=Kind.FILE)
        if found.exists and found.digest not in {*ours, _EMPTY} and (claimed or self.origin is not Origin.LENT):
            changes.warnings.append(f"{self.token_file} stays: nothing shows that xpuci wrote what it holds.")
        if claimed:
            changes.record(partial(TOKENS.release, [self.account.pw_name]))

    def _write(self, changes: Changes, token: Token) -> None:
        write = self._as_user("sh", "-c", _WRITE, TOKEN_FILE, stdin=(token.content or "").encode())
        fate = "written" if token else "created empty"
        changes.add(f"{self.token_file} is {fate}", self._claim(token), write, kind=Kind.FILE)

    def _claim(self, token: Token) -> Action:
        return partial(TOKENS.claim, {self.account.pw_name: Claim(token.sha256)})

    def _claimed(self) -> str | None:
        claim = TOKENS.read().get(self.account.pw_name)
        return claim.value if claim else None

    def _has_set_aside(self) -> bool:
        return os.path.lexists(self.token_file.with_name(SET_ASIDE))

    def _look(self) -> _Found:
        with contextlib.suppress(OSError), untrusted_files.opened(self.token_file, flags=untrusted_files.FILE) as file:
            if (status := os.fstat(file)).st_uid == self.account.pw_uid:
                return _Found(True, digest(os.read(file, _MAX_BYTES)), is_private=not status.st_mode & 0o077)
        return _Found(os.path.lexists(self.token_file))

    def _as_user(self, *argv: str, stdin: bytes = b"") -> Action:
        user, home, environment = self.account.pw_name, Path(self.account.pw_dir), {"PATH": process.SYSTEM_PATH}
        return partial(process.output, argv, timeout=60, user=user, cwd=home, stdin=stdin, env=environment)
