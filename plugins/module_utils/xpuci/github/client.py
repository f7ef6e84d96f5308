"""Calls to the REST API, with paging, rate limits and retries as GitHub documents them."""

from __future__ import annotations

import contextlib
import http.client
import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

from .. import __version__, download
from ..errors import XpuciError
from . import proxy

ATTEMPTS = 5
MAX_PAGES = 200
# A longer wait for a rate limit ends in an error that says when to come back.
MAX_WAIT_SECONDS = 300
_TIMEOUT_SECONDS = 30
_MAX_REPLY_BYTES = 16 << 20
_ADVICE = {
    401: "The credential is wrong or has expired.",
    403: "The credential may not manage runners there. See docs/credentials.md.",
    404: "Check the URL. GitHub also answers so if the credential may not manage runners there.",
    301: "It was renamed or moved. Put its new address into actions_runner_url.",
}


class GitHubError(XpuciError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would send the token on to wherever a redirect points."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


@dataclass
class Client:
    base: str
    token: str = field(default="", repr=False)
    # None takes them from the environment.
    proxies: dict[str, str] | None = None
    attempts: int = ATTEMPTS
    sleep: Callable[[float], None] = time.sleep
    # Makes a new token. An App's lasts an hour, and a drain may take ten.
    renew: Callable[[], str] | None = None

    def call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        return self._request(method, self.base + path, body)[0]

    def pages(self, path: str, key: str) -> list[dict[str, Any]]:
        entries, url = [], f"{self.base}{path}{'&' if '?' in path else '?'}per_page=100"
        for _ in range(MAX_PAGES):
            page, headers = self._request("GET", url, None)
            entries += page[key]
            if not (following := re.search(r'<([^>]+)>;\s*rel="next"', headers.get("Link", ""))):
                return entries
            if not (url := following[1]).startswith(f"{self.base}/"):
                raise GitHubError(f"The next page of {self.base}{path} is on another server. It was not fetched.")
        raise GitHubError(f"{self.base}{path} has more than {MAX_PAGES} pages.")

    def _request(self, method: str, url: str, body: Mapping[str, object] | None) -> tuple[Any, Message]:
        try:
            return self._send(method, url, body)
        except GitHubError as error:
            if error.status != 401 or self.renew is None:
                raise
        self.token = self.renew()
        return self._send(method, url, body)

    def _send(self, method: str, url: str, body: Mapping[str, object] | None) -> tuple[Any, Message]:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": f"xpuci/{__version__}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        request = urllib.request.Request(
            url, None if body is None else json.dumps(body).encode(), headers, method=method
        )
        proxies = urllib.request.ProxyHandler(proxy.for_address(url, self.proxies))
        opener = urllib.request.build_opener(proxies, _NoRedirects)
        call = f"{method} {download.shown(url)}"
        for attempt in range(self.attempts):
            wait: float | None = 2**attempt
            try:
                with opener.open(request, timeout=_TIMEOUT_SECONDS) as reply:
                    return json.loads(reply.read(_MAX_REPLY_BYTES) or "null"), reply.headers
            except urllib.error.HTTPError as error:
                message = _message(error)
                wait = _pause(error, message, attempt)
                advice = self._advice(error.code) if wait is None else f"Try again in {wait:.0f} s."
                failure = GitHubError(f"GitHub answered {error.code} to {call}: {message}. {advice}", error.code)
            except (OSError, http.client.HTTPException, ValueError) as error:
                failure = GitHubError(f"{call} got no usable answer: {error}. Check the URL and the proxy.")
            if wait is None or wait > MAX_WAIT_SECONDS or attempt == self.attempts - 1:
                break
            self.sleep(wait)
        raise failure

    def _advice(self, status: int) -> str:
        if not self.token:
            return "Check that address."
        return _ADVICE.get(301 if status in (302, 307) else status, "")


def _message(error: urllib.error.HTTPError) -> str:
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, http.client.HTTPException):
        return str(json.loads(error.read(1 << 16))["message"])[:300].rstrip(".")
    return str(error.reason)


def _pause(error: urllib.error.HTTPError, message: str, attempt: int) -> float | None:
    """Seconds to wait before trying again, or None if that is of no use."""
    after, reset = (error.headers.get(name, "") for name in ("Retry-After", "X-RateLimit-Reset"))
    if error.code >= 500:
        return float(2**attempt)
    if error.code not in (403, 429):
        return None
    if after.isdecimal():
        return float(after)
    if error.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    return 60.0 * 2**attempt if error.code == 429 or "rate limit" in message.lower() else None
