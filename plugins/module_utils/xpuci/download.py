"""Downloads that are bounded in time and size, and that appear whole and checked or not at all."""

import hashlib
import http.client
import time
import urllib.error
import urllib.request
from pathlib import Path

from . import store
from .errors import XpuciError

ATTEMPTS = 3
_SILENCE_SECONDS = 30
_TOTAL_SECONDS = 3600


def fetch(
    url: str, path: Path, *, max_bytes: int, sha256: str | None = None, proxies: dict[str, str] | None = None
) -> None:
    if sha256 and path.exists() and digest(path) == sha256:
        return
    store.make_directory(path.parent)
    draft = path.with_name(f".{path.name}.part")
    try:
        _with_retries(url, draft, max_bytes, proxies)
        if sha256 and (found := digest(draft)) != sha256:
            raise XpuciError(
                f"{shown(url)} has the SHA-256 {found}, and {sha256} is expected. The file was discarded. "
                "Check the address and the hash in the inventory."
            )
        draft.chmod(0o644)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def shown(url: str) -> str:
    """The address for a message. A mirror's query may be a signature."""
    return url.partition("?")[0]


def digest(path: Path) -> str:
    total = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 20):
            total.update(block)
    return total.hexdigest()


def _with_retries(url: str, path: Path, max_bytes: int, proxies: dict[str, str] | None) -> None:
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _copy(url, path, max_bytes, proxies)
            return
        except (OSError, http.client.HTTPException) as error:
            final = isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code != 429
            if final or attempt == ATTEMPTS:
                raise XpuciError(
                    f"{shown(url)} cannot be downloaded: {error}. Check the address, the mirror and the proxy, and "
                    "run again."
                ) from error
            time.sleep(attempt)


def _copy(url: str, path: Path, max_bytes: int, proxies: dict[str, str] | None) -> None:
    deadline = time.monotonic() + _TOTAL_SECONDS
    opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))
    with opener.open(url, timeout=_SILENCE_SECONDS) as reply, path.open("wb") as stream:
        while block := reply.read(1 << 20):
            stream.write(block)
            if stream.tell() > max_bytes or time.monotonic() > deadline:
                raise XpuciError(
                    f"{shown(url)} is over {max_bytes >> 20} MiB or takes over an hour. Check the address."
                )
        # urllib takes a connection that breaks for the file's end.
        if getattr(reply, "length", None):
            raise http.client.IncompleteRead(b"", reply.length)


def proxies_in(environment: dict[str, str]) -> dict[str, str] | None:
    """The proxies that a runner's environment names, or None to use this process's own."""
    named = {
        name.lower().removesuffix("_proxy"): value
        for name, value in environment.items()
        if name.lower().endswith("_proxy")
    }
    return named or None
