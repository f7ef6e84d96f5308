"""Intel's apt repository for GPUs, which serves both the kernel side and the driver set."""

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.spec.apt_source import Source
from .host import Host

_LTS_SUITES = {"jammy": ("2350", "2523"), "noble": ("2523",)}


def lts(host: Host) -> Source:
    codename, release = ubuntu_codename(host, "LTS"), host.settings.intel.lts_release
    # A release that is newer than this table may serve other systems.
    if release in _LTS_SUITES["jammy"] and release not in _LTS_SUITES.get(codename, ()):
        raise UsageError(
            f"Intel publishes LTS {release} for no Ubuntu {codename}. Max and Flex cards need Ubuntu 22.04 "
            "(LTS 2350 or 2523) or 24.04 (LTS 2523)."
        )
    return host.settings.intel.repository.source("intel-lts", f"{codename}/lts/{release}", "unified")


def omix(host: Host) -> Source:
    suite = f"{ubuntu_codename(host, 'OMIX')}/intel-omix/{host.settings.level_zero.omix_release}"
    return host.settings.intel.repository.source("intel-omix", suite, "unified")


def ubuntu_codename(host: Host, line: str) -> str:
    if chosen := host.settings.intel.ubuntu_codename:
        return chosen
    if host.facts.system.id != "ubuntu":
        raise UsageError(
            f"Intel builds its {line} packages for Ubuntu only. Install Ubuntu or, to try them here all the same, "
            "set xpuci_ubuntu_codename: noble."
        )
    return host.facts.system.codename
