"""Single values as people type them."""

import re
from urllib.parse import urlsplit

from ..errors import UsageError

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_PACKAGE = re.compile(r"[a-z0-9][a-z0-9+.-]{1,99}")
_VERSION = re.compile(r"[0-9][A-Za-z0-9.+:~-]{0,99}")


def words(given: object) -> list[str]:
    """Accept a list, `a, b` or `a b`."""
    entries = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return list(dict.fromkeys(word for entry in entries for word in re.split(r"[,\s]+", str(entry)) if word))


def truth(given: object, name: str) -> bool:
    try:
        return _TRUTH[str(given).strip().lower()]
    except KeyError:
        raise UsageError(f"{name} is {given!r:.80}. It must be true or false.") from None


def number(given: object, name: str, lowest: int, highest: int) -> int:
    text = str(given).strip()
    if not re.fullmatch(r"[0-9]{1,10}", text) or not lowest <= int(text) <= highest:
        raise UsageError(f"{name} is {given!r:.80}. It must be a whole number from {lowest} to {highest}.")
    return int(text)


def matching(given: object, name: str, pattern: str | re.Pattern[str], expected: str) -> str:
    text = str(given).strip()
    if not re.fullmatch(pattern, text):
        raise UsageError(f"{name} is {text!r:.120}. It must be {expected}.")
    return text


def version(given: object, name: str) -> str:
    """Return "" when none is given."""
    if given is None or not str(given).strip():
        return ""
    return matching(str(given).strip().removeprefix("v"), name, _VERSION, "a version, such as 26.35.39758.10")


def package_names(given: object, name: str) -> list[str]:
    return [matching(word.lower(), f"An entry of {name}", _PACKAGE, "a package's name") for word in words(given)]


def url(given: object, name: str) -> str:
    """A vendor's or a mirror's address. It ends up in files that everybody can read."""
    text = str(given).strip()
    if re.match(r"[^/]*//[^/]*@", text):
        raise UsageError(
            f"{name} holds a user name or a password. Remove it; apt reads them from /etc/apt/auth.conf.d."
        )
    try:
        parts = urlsplit(text)
        located = (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0) or parts.scheme == "file"
    except ValueError:
        located = False
    if not located or not re.fullmatch(r"[!-~]{1,2000}", text):
        raise UsageError(
            f"{name} is {text!r:.120}. It must start with https://, http:// or file://, and have no spaces."
        )
    return text.rstrip("/")


def fingerprints(given: object, name: str) -> list[str]:
    """Accept them as gpg prints them, in groups of four."""
    entries = given if isinstance(given, list | tuple) else str(given).split(",")
    found = ["".join(str(entry).split()).upper().removeprefix("0X") for entry in entries if str(entry).strip()]
    if not found:
        raise UsageError(f"{name} is empty. Give the fingerprint of the key that signs the repository.")
    return [
        matching(entry, f"An entry of {name}", "[0-9A-F]{40}", "a whole fingerprint of 40 digits") for entry in found
    ]
