"""Turns the URL that an admin pasted into the repository, organisation or enterprise that it names."""

import re
from dataclasses import dataclass
from typing import Literal

from ..errors import UsageError

Kind = Literal["repository", "organisation", "enterprise"]

MAX_LENGTH = 500
_EXAMPLE = "Give https://github.com/OWNER/REPOSITORY, https://github.com/ORG or https://github.com/enterprises/NAME."
_CLONE_ADDRESS = re.compile(r"^(?:ssh://git@([^/:@]+)(?::[0-9]+)?/|git@([^/:@]+):)", re.IGNORECASE)
_URL = re.compile(r"(?:(?P<scheme>[a-z]+)://)?(?P<host>[^/:]*)(?::(?P<port>[0-9]{1,5}))?(?P<path>/.*)?", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?")
_OWNER = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_REPOSITORY = re.compile(r"(?!\.\.?$)[A-Za-z0-9._-]{1,100}")
_DEFAULT_PORTS = {"https": "443", "http": "80"}


@dataclass(frozen=True, eq=False)
class Scope:
    """Two scopes are equal when they differ only in letter case, as they are to GitHub."""

    scheme: str
    host: str
    kind: Kind
    # OWNER/REPOSITORY, or the organisation's or enterprise's name.
    name: str

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}/{'enterprises/' if self.kind == 'enterprise' else ''}{self.name}"

    @property
    def api_base(self) -> str:
        return f"https://api.{self.host}" if _is_cloud(self.host) else f"{self.scheme}://{self.host}/api/v3"

    @property
    def api_path(self) -> str:
        collection = {"repository": "repos", "organisation": "orgs", "enterprise": "enterprises"}[self.kind]
        return f"/{collection}/{self.name}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scope) and self.url.lower() == other.url.lower()

    def __hash__(self) -> int:
        return hash(self.url.lower())


def parse(url: object) -> Scope:
    """Accept a page's address, a clone address, or either without its scheme."""
    if not isinstance(url, str) or not url.strip():
        raise UsageError(f"The runner's URL is missing. {_EXAMPLE}")
    if len(url) > MAX_LENGTH:
        raise UsageError(f"The runner's URL is longer than {MAX_LENGTH} characters. {_EXAMPLE}")
    text = _CLONE_ADDRESS.sub(lambda match: f"https://{match[1] or match[2]}/", url.strip())
    if "@" in text:
        raise UsageError(
            "The runner's URL holds a user name or a secret (the part before @). Remove it, and give the token as "
            "GITHUB_TOKEN or actions_runner_api_token."
        )
    # A query or a pasted command line may hold a token too, so neither is ever quoted back.
    text = re.split(r"[?#]", text)[0]
    if re.search(r"\s", text):
        raise UsageError(f"The runner's URL has a space in it. {_EXAMPLE}")
    match = _URL.fullmatch(text)
    if match is None:
        raise UsageError(f"The runner's URL is not a web address. {_EXAMPLE}")
    scheme, host = _server(match, text)
    kind, name = _subject([part for part in (match["path"] or "").split("/") if part], text)
    return Scope(scheme, host, kind, name)


def _is_cloud(host: str) -> bool:
    return host == "github.com" or host.endswith(".ghe.com")


def _server(match: re.Match[str], text: str) -> tuple[str, str]:
    scheme = (match["scheme"] or "https").lower()
    host = match["host"].lower()
    if scheme not in _DEFAULT_PORTS or not _HOST.fullmatch(host) or not (match["scheme"] or "." in host):
        raise UsageError(f"{text!r} is not a web address. {_EXAMPLE}")
    if match["port"] not in (None, _DEFAULT_PORTS[scheme]):
        raise UsageError(f"{text!r} names a port, which the runner would ignore. GitHub must answer on the usual one.")
    if host == "api.github.com" or (match["path"] or "").startswith("/api/v3"):
        raise UsageError(f"{text!r} is an address of the API, not of a page. {_EXAMPLE}")
    host = "github.com" if host == "www.github.com" else host
    return "https" if _is_cloud(host) else scheme, host


def _subject(parts: list[str], text: str) -> tuple[Kind, str]:
    """Whatever follows the subject, such as /settings/actions/runners, is one of its pages."""
    first = parts[0].lower() if parts else ""
    if first in ("enterprises", "orgs", "organizations"):
        if len(parts) > 1 and _OWNER.fullmatch(parts[1]):
            return "enterprise" if first == "enterprises" else "organisation", parts[1]
    elif parts and _OWNER.fullmatch(parts[0]):
        if len(parts) == 1:
            return "organisation", parts[0]
        repository = re.sub(r"(?:\.git)+$", "", parts[1], flags=re.IGNORECASE)
        if _REPOSITORY.fullmatch(repository):
            return "repository", f"{parts[0]}/{repository}"
    raise UsageError(f"{text!r} names no repository, organisation or enterprise. {_EXAMPLE}")
