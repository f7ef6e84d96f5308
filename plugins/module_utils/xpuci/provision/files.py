"""Root's files, several at a time. One call costs the same for eight runners as for one."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .. import paths, process, store
from ..cycle import stop_timeout
from ..errors import CannotTellError, XpuciError
from ..hardware.files import read_text
from ..ownership import Claim, Ledger
from ..spec.files import MARK, File, FileQuestion, FoundFile, difference, digest
from ..spec.work import Work

# The last version of each of xpuci's files that someone had edited when it was written anew.
EDITED = paths.STATE_DIR / "edited"
# Nobody else has a reason to keep a file here.
OWN_FOLDERS = (paths.CONFIG_DIR, paths.STATE_DIR, paths.JOB_SCRIPTS.parent)
# Once anyone has enabled a unit with --no-reload, as snapd does, a recent systemd says of every unit that it needs a
# reload. The answer for this one, which nobody edits, shows that.
_UNEDITED_UNIT = "basic.target"


def _files_of_0_1_0() -> dict[str, Claim]:
    """The unit is the only file outside xpuci's own folders that this release did not mark."""
    if paths.RUNNER_UNIT_TEMPLATE.is_file() and (paths.CYCLE_SETTINGS.exists() or paths.HOST_CONFIG.exists()):
        return {str(paths.RUNNER_UNIT_TEMPLATE): Claim(digest(paths.RUNNER_UNIT_TEMPLATE.read_bytes()))}
    return {}


# By path, the SHA-256 of what xpuci wrote.
FILES = Ledger("files", _files_of_0_1_0)


def is_foreign(path: Path, claims: Mapping[str, Claim] | None = None) -> bool:
    if not os.path.lexists(path) or any(path.is_relative_to(folder) for folder in OWN_FOLDERS):
        return False
    is_marked = MARK in (read_text(path) or "").partition("\n")[0]
    return not is_marked and str(path) not in (FILES.read() if claims is None else claims)


def find(questions: Sequence[FileQuestion]) -> dict[str, FoundFile]:
    """By path. Those that have nothing in their place are left out."""
    try:
        claims = FILES.read()
    except CannotTellError as error:
        # With no record nothing can be written, and files that are right need none.
        return {
            it.path: replace(_find(it, {}) or FoundFile(), is_foreign=False, problem=str(error))
            for it in questions
            if os.path.lexists(it.path)
        }
    return {question.path: found for question in questions if (found := _find(question, claims))}


def _find(question: FileQuestion, claims: Mapping[str, Claim]) -> FoundFile | None:
    path = Path(question.path)
    try:
        foreign = is_foreign(path, claims)
        if not path.is_file():
            # A link or a pipe in the place of xpuci's own file is replaced. A folder may hold someone's data.
            return FoundFile(is_foreign=True) if foreign or (path.is_dir() and not path.is_symlink()) else None
        content, status = path.read_bytes(), path.stat()
    except OSError as error:
        return FoundFile(problem=f"{path} cannot be read: {error.strerror}. Mend that, then rerun site.yml.")
    sha256, claim = digest(content), claims.get(question.path)
    return FoundFile(
        sha256="" if question.secret_sha256 else sha256,
        has_the_secret=sha256 == question.secret_sha256,
        mode=status.st_mode & 0o7777,
        belongs_to_root=status.st_uid == os.geteuid(),
        is_foreign=foreign,
        is_edited=claim is not None and claim.value != sha256,
        text=content.decode(errors="replace") if question.may_show and not foreign else None,
    )


def is_reload_owed(units: Sequence[str]) -> bool:
    """Whether systemd goes by an earlier text of one of these units."""
    units = [unit for unit in units if not stop_timeout.is_extended(unit)]
    if not units or not paths.RUNNER_UNIT_TEMPLATE.exists():
        return False
    command = ["systemctl", "show", "--property=NeedDaemonReload", "--value", _UNEDITED_UNIT, *units]
    answers = process.run(command, timeout=60, env={"PATH": process.SYSTEM_PATH}).stdout.split()
    return answers[:1] == ["no"] and "yes" in answers


def ensure(files: Sequence[File], quiesce: Callable[[], None]) -> Work:
    found = find([file.question for file in files])
    differences = {file: difference(file, found.get(file.path)) for file in files}
    work, due = sum(differences.values(), Work()), [file for file in files if differences[file].changes]
    if work.refusals:
        raise XpuciError("\n".join(work.refusals))
    for file in due:
        _validate(file)
    if any(file.waits_for_jobs for file in due):
        quiesce()
    for file in due:
        path = Path(file.path)
        if copy := _keep_edits(path):
            work.warnings.append(f"{path} is xpuci's, and someone had edited it. That version is now {copy}.")
        if file.content is None:
            path.unlink()
            FILES.release([file.path])
        else:
            FILES.claim({file.path: Claim(digest(file.content.encode()))})
            store.write_atomically(path, file.content.encode(), file.mode)
    return work


def _keep_edits(path: Path) -> Path | None:
    claim = FILES.read().get(str(path))
    if claim is None or not path.is_file() or digest(path.read_bytes()) == claim.value:
        return None
    copy = EDITED / path.relative_to(path.anchor)
    store.write_atomically(copy, path.read_bytes(), 0o600)
    return copy


def _validate(file: File) -> None:
    if file.content is not None and file.validate:
        with tempfile.NamedTemporaryFile("w") as draft:
            draft.write(file.content)
            draft.flush()
            outcome = process.run([*file.validate, draft.name], timeout=60, env={"PATH": process.SYSTEM_PATH})
        if not outcome.ok:
            raise XpuciError(f"The new {file.path} is not valid, so that file was left as it is:\n{outcome.tail(3)}")
