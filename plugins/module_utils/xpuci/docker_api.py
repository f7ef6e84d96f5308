"""Asks the engine over its socket: this runs before every job, and both `docker` and http.client are slow to load."""

import json
import socket
from typing import Any

from . import process
from .errors import CannotTellError, XpuciError

SOCKET = "/run/docker.sock"
_ANSWER_SECONDS = 60
# The engine answers only once an image's files are gone.
_CHANGE_SECONDS = 900


class RefusedError(XpuciError):
    """The engine works, and will not do this."""


def get(path: str) -> Any:
    status, body = _ask("GET", path, _ANSWER_SECONDS)
    if status != "200":
        raise _no_answer(f"HTTP {status} for {path}")
    try:
        return json.loads(body)
    except ValueError as error:
        raise _no_answer(error) from error


def change(method: str, path: str) -> None:
    status, body = _ask(method, path, _CHANGE_SECONDS)
    if status != "200":
        raise RefusedError(f"Docker says {body.decode(errors='replace').strip():.300}")


def _ask(method: str, path: str, seconds: int) -> tuple[str, bytes]:
    try:
        with socket.socket(socket.AF_UNIX) as engine:
            engine.settimeout(seconds)
            engine.connect(SOCKET)
            engine.sendall(f"{method} {path} HTTP/1.0\r\n\r\n".encode())
            # An answer to HTTP/1.0 is not chunked, and ends with the connection.
            with engine.makefile("rb") as answer:
                head, _, body = answer.read(process.MAX_OUTPUT_BYTES).partition(b"\r\n\r\n")
    except OSError as error:
        raise _no_answer(error) from error
    return head[9:12].decode(errors="replace"), body


def _no_answer(cause: object) -> CannotTellError:
    return CannotTellError(f"Docker does not answer: {cause}. See `systemctl status docker`.")
