"""Single values as people type them. Each function gets the text, and what a message calls it."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from ...module_utils.xpuci.errors import UsageError

_MAX_FOLDER_LENGTH = 200


def words(entries: Iterable[str] | None) -> list[str]:
    """An entry may itself be `a, b` or `a b`."""
    return list(dict.fromkeys(word for entry in entries or () for word in re.split(r"[,\s]+", entry) if word))


def number(given: object, name: str, lowest: int, highest: int) -> int:
    text = str(given).strip()
    if not re.fullmatch(r"[0-9]{1,10}", text) or not lowest <= int(text) <= highest:
        raise UsageError(f"{name} is {given!r:.80}. It must be a whole number from {lowest} to {highest}.")
    return int(text)


def matching(given: str, name: str, pattern: str, expected: str) -> str:
    text = given.strip()
    if not re.fullmatch(pattern, text):
        raise UsageError(f"{name} is {text!r:.120}. It must be {expected}.")
    return text


def version(text: str, name: str) -> str:
    return matching(text.removeprefix("v"), name, "[0-9][A-Za-z0-9.+:~-]{0,99}", "a version, such as 26.35.39758.10")


def package_name(text: str, name: str) -> str:
    return matching(text.lower(), name, "[a-z0-9][a-z0-9+.-]{1,99}", "a package's name")


def sha256(text: str, name: str) -> str:
    return matching(text.lower().removeprefix("sha256:"), name, "[0-9a-f]{64}", "64 hexadecimal digits")


def url(text: str, name: str) -> str:
    """A vendor's or a mirror's address. It ends up in files that everybody can read."""
    if re.match(r"([^/]*//)?[^/]*@", text):
        raise UsageError(
            f"{name} holds a user name or a password. Remove it; apt reads them from /etc/apt/auth.conf.d."
        )
    try:
        parts = urlsplit(text)
        located = (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0) or parts.scheme == "file"
    except ValueError:
        located = False
    if not located or not re.fullmatch(r"[!-~]{1,2000}", text):
        # A query may hold a token, and a password with a slash in it gets this far.
        shown = text.rpartition("@")[2].partition("?")[0]
        raise UsageError(
            f"{name} is {shown!r:.120}. It must start with https://, http:// or file://, and have no spaces."
        )
    return text.rstrip("/")


def fingerprint(text: str, name: str) -> str:
    """Accept it as gpg prints it, in groups of four."""
    digits = "".join(text.split()).upper().removeprefix("0X")
    return matching(digits, name, "[0-9A-F]{40}", "a whole fingerprint of 40 digits")


def data_folder(text: str, name: str) -> str:
    parts = [part for part in text.split("/") if part not in ("", ".")]
    if not re.fullmatch(rf"/[\w .@+/-]{{1,{_MAX_FOLDER_LENGTH}}}", text, re.ASCII) or not parts or ".." in parts:
        raise UsageError(
            f"{name} is {text!r:.120}. It must be the absolute path of a folder on another disk, such as "
            f"/data/ci, of up to {_MAX_FOLDER_LENGTH} letters, digits, spaces and . _ @ + -"
        )
    return "".join(f"/{part}" for part in parts)
