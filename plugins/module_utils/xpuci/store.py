"""JSON files that carry a schema number and are replaced whole or not at all."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import CannotTellError


def load(path: Path, schema: int) -> dict[str, Any] | None:
    """Return the file's fields without `schema`, or None if there is no such file."""
    try:
        document = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        raise CannotTellError(f"{path} cannot be read: {error}. Repair or remove it, then rerun site.yml.") from error
    found = document.pop("schema", None) if isinstance(document, dict) else None
    if found != schema:
        raise CannotTellError(
            f"{path} has schema {found!r}, and this xpuci reads schema {schema}. Use the release that wrote it."
        )
    return dict(document)


def save(path: Path, schema: int, fields: Mapping[str, Any], mode: int = 0o644) -> None:
    write_atomically(path, json.dumps({"schema": schema, **fields}, indent=2).encode() + b"\n", mode)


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


def make_directory(path: Path) -> None:
    """Create missing folders as 0755 whatever root's umask is: runner users must reach what is in them."""
    if not path.is_dir():
        make_directory(path.parent)
        path.mkdir(exist_ok=True)
        path.chmod(0o755)
