"""Reads what registers the runners, and where their release comes from."""

import re

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.github.credential import Credential
from ...module_utils.xpuci.spec import release
from ...module_utils.xpuci.spec.release import KNOWN_SHA256, NEWEST_KNOWN, PLACEHOLDER, RELEASES
from . import values
from .settings import RegistrationSettings
from .variables import Variables

_ADDRESS = re.compile(r"(?:https?|file)://\S+", re.IGNORECASE)
_ID, _KEY = "actions_runner_app_id", "actions_runner_app_private_key"
_API_TOKEN, _REGISTRATION_TOKEN = "actions_runner_api_token", "actions_runner_registration_token"


def read(variables: Variables) -> RegistrationSettings:
    problems = _credential_problems(variables)
    parts = (variables[name] for name in (_API_TOKEN, _ID, _KEY, _REGISTRATION_TOKEN))
    return RegistrationSettings(
        sound_credential=Credential() if problems or not variables.are_sound(_ID, _KEY) else Credential(*parts),
        credential_problems=tuple(problems),
        replace=variables["actions_runner_replace"],
        take_over=variables.each("actions_runner_take_over", _folder),
        releases=_releases(variables),
        self_update=variables["actions_runner_self_update"],
    )


def _credential_problems(variables: Variables) -> list[str]:
    parts = {name: {"token": variables[name]} for name in (_API_TOKEN, _REGISTRATION_TOKEN)}
    if variables.are_sound(_ID, _KEY):
        parts[_KEY if variables[_ID] else _ID] = {"app_id": variables[_ID], "app_key": variables[_KEY]}
    problems = []
    for name, part in parts.items():
        try:
            Credential(**part)
        except UsageError as error:
            problems.append(f"{name}: {error}")
    return problems


def _folder(text: str, name: str) -> str:
    return values.matching(text, name, "/.+", "an absolute path").rstrip("/")


def _releases(variables: Variables) -> release.Source:
    version = variables.text("actions_runner_version", _version)
    sha256 = variables.text("actions_runner_sha256", _sha256)
    mirror = variables.text("actions_runner_download_url", _mirror)
    latest_url = variables.text("actions_runner_latest_release_url", _address)
    if variables.are_sound("actions_runner_version", "actions_runner_sha256", "actions_runner_download_url"):
        with variables.noting("actions_runner_sha256"):
            return _source(version, sha256, mirror, latest_url)
    return release.Source()


def _source(version: str, sha256: str, mirror: str, latest_url: str) -> release.Source:
    if not version:
        # A hash, or a mirror's file of one known version, can mean only that release.
        version = release.known_version(sha256) or release.version_in(mirror)
        if not sha256 and version not in KNOWN_SHA256:
            return release.Source(mirror=mirror, latest_url=latest_url)
    if not version and (not mirror or PLACEHOLDER in mirror):
        raise UsageError("actions_runner_sha256 pins one release. Set actions_runner_version too, or remove the hash.")
    if not (sha256 := sha256 or KNOWN_SHA256.get(version, "")):
        raise UsageError(
            f"actions_runner_sha256 is not set, and none is built in for runner {version}. "
            f"Copy the linux-x64 hash from {RELEASES}/tag/v{version}."
        )
    return release.Source(version, sha256, mirror)


def _version(text: str, name: str) -> str:
    """Empty for the newest."""
    number = text.lower().removeprefix("v")
    if not re.fullmatch(f"{release.VERSION}|latest", number):
        raise UsageError(f"{name} is {text!r:.40}. Give a release, such as {NEWEST_KNOWN}, or leave it empty.")
    return "" if number == "latest" else number


def _sha256(text: str, name: str) -> str:
    digest = text.lower().removeprefix("sha256:")
    if not re.fullmatch(release.SHA256, digest):
        raise UsageError(f"{name} is not 64 hexadecimal digits. Copy the linux-x64 one from {RELEASES}.")
    return digest


def _mirror(text: str, name: str) -> str:
    if not _ADDRESS.fullmatch(text):
        raise UsageError(f"{name} must be the archive's http, https or file address.")
    if "${" in text or re.search("[{}]", text.replace(PLACEHOLDER, "")):
        raise UsageError(f"{name} may have braces only as {PLACEHOLDER}, with no $ before it.")
    return text


def _address(text: str, name: str) -> str:
    if not _ADDRESS.fullmatch(text):
        raise UsageError(f"{name} must be an http, https or file address, or be empty.")
    return text
