"""Intel's apt repository for GPUs, which serves both the kernel side and the driver set."""

from collections.abc import Mapping
from typing import Any

from ..errors import UsageError
from ..inventory import values
from .sources import Source

_LTS_SUITES = {"jammy": ("2350", "2523"), "noble": ("2523",)}


def lts(host: Mapping[str, Any], variables: Mapping[str, Any]) -> Source:
    codename, release = ubuntu_codename(host, variables, "LTS"), lts_release(variables)
    # A release that is newer than this table may serve other systems.
    if release in _LTS_SUITES["jammy"] and release not in _LTS_SUITES.get(codename, ()):
        raise UsageError(
            f"Intel publishes LTS {release} for no Ubuntu {codename}. Max and Flex cards need Ubuntu 22.04 "
            "(LTS 2350 or 2523) or 24.04 (LTS 2523)."
        )
    return _source("intel-lts", f"{codename}/lts/{release}", variables)


def omix(host: Mapping[str, Any], variables: Mapping[str, Any]) -> Source:
    release = values.version(variables["level_zero_omix_release"], "level_zero_omix_release")
    return _source("intel-omix", f"{ubuntu_codename(host, variables, 'OMIX')}/intel-omix/{release}", variables)


def lts_release(variables: Mapping[str, Any]) -> str:
    return values.version(variables["xpuci_intel_lts_release"], "xpuci_intel_lts_release")


def ubuntu_codename(host: Mapping[str, Any], variables: Mapping[str, Any], line: str) -> str:
    if chosen := variables["xpuci_ubuntu_codename"]:
        return values.matching(chosen.lower(), "xpuci_ubuntu_codename", "[a-z]+", "a name such as noble")
    if host["os"]["id"] != "ubuntu":
        raise UsageError(
            f"Intel builds its {line} packages for Ubuntu only. Install Ubuntu or, to try them here all the same, "
            "set xpuci_ubuntu_codename: noble."
        )
    return str(host["os"]["codename"])


def _source(name: str, suite: str, variables: Mapping[str, Any]) -> Source:
    return Source.from_variables(name, suite, "unified", variables, "xpuci_intel", "repository_url")
