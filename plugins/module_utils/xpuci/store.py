"""JSON files that carry a schema number and are replaced whole or not at all."""

import contextlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from . import shapes
from .errors import CannotTellError

_Value = TypeVar("_Value")


class LaterSchemaError(CannotTellError):
    """A later release wrote the file. Unlike a damaged one it is sound, so nothing may write it afresh."""


def read(path: Path, schema: int, kind: type[_Value], remedy: str) -> _Value | None:
    """Return None if there is no such file. `remedy` tells the admin what to do about a damaged one."""
    try:
        document = json.loads(path.read_bytes())
        _refuse_later_schema(path, document, schema)
        if not isinstance(document, dict) or document.pop("schema", None) != schema:
            raise ValueError(f"it is not an object with the schema {schema}")
        return shapes.build(kind, document)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CannotTellError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise CannotTellError(f"{path} is damaged: {error}. It was left as it is. {remedy}") from error


def save(path: Path, schema: int, fields: Mapping[str, object], mode: int = 0o644) -> None:
    with contextlib.suppress(FileNotFoundError, ValueError, RecursionError):
        _refuse_later_schema(path, json.loads(path.read_bytes()), schema)
    write_atomically(path, json.dumps({"schema": schema, **fields}, indent=2).encode() + b"\n", mode)


def _refuse_later_schema(path: Path, document: object, schema: int) -> None:
    found = document.get("schema") if isinstance(document, dict) else None
    if isinstance(found, int) and found > schema:
        raise LaterSchemaError(
            f"{path} has schema {found}, and this xpuci reads schema {schema}. It was left as it is. "
            "Use the release that wrote it."
        )


def write_atomically(path: Path, content: bytes, mode: int = 0o644) -> None:
    make_directory(path.parent)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    # Or a power cut could bring the old file back, after the caller has acted on the new one.
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def make_directory(path: Path) -> None:
    """Create missing folders as 0755 whatever root's umask is: runner users must reach what is in them."""
    if not path.is_dir():
        make_directory(path.parent)
        path.mkdir(exist_ok=True)
        path.chmod(0o755)
