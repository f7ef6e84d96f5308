"""Reads the variables that choose the kernel side, the driver set and the compiler."""

from functools import partial

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.packages import leading_numbers
from . import driver_sets, firmware, options, values
from .profiles import Profile
from .settings import IntelGpuSettings, IntelSettings, LevelZeroSettings, OneapiSettings, Repository, Route
from .variables import Variables

_compiler_version = partial(
    values.matching, pattern=r"20[0-9]{2}\.[0-9]+(\.[0-9]+(-[0-9]+)?)?", expected="like 2025.3 or 2025.3.2"
)
_kernel_series = partial(values.matching, pattern=r"[0-9]{1,3}\.[0-9]{1,3}", expected='like "6.11"')
_EXTRA_SETS = "level_zero_extra_sets"
# The LTS lines 2350 and 2523 have runtimes from before 2026, and every built-in set is newer.
_AFTER_THE_LTS_LINES = (26,)


def repository(variables: Variables, prefix: str, url_variable: str) -> Repository:
    allowed = f"{prefix}_key_fingerprints"
    url, key_url = (variables.text(name, values.url) for name in (url_variable, f"{prefix}_key_url"))
    fingerprints = variables.each(allowed, values.fingerprint)
    if not fingerprints and variables.are_sound(allowed):
        variables.note(allowed, f"{allowed} is empty. Give the fingerprint of the key that signs the repository.")
    return Repository(url, key_url, fingerprints, allowed)


def intel(variables: Variables) -> IntelSettings:
    return IntelSettings(
        repository=repository(variables, "xpuci_intel", "xpuci_intel_repository_url"),
        lts_release=variables.text("xpuci_intel_lts_release", values.version),
        ubuntu_codename=variables.text("xpuci_ubuntu_codename", _codename),
    )


def intel_gpu(variables: Variables) -> IntelGpuSettings:
    return IntelGpuSettings(
        firmware_version=variables.text("intel_gpu_firmware_version", values.version),
        firmware_files=firmware.read(variables),
        kernel_packages=variables.each("intel_gpu_kernel_packages", values.package_name, as_words=True),
        dkms_kernel_ceiling=leading_numbers(variables.text("intel_gpu_dkms_kernel_ceiling", _kernel_series)),
        dkms_key_trusted=variables["intel_gpu_dkms_key_trusted"],
    )


def level_zero(variables: Variables, profile: Profile, installs_driver: bool) -> LevelZeroSettings:
    route, version = Route(variables["level_zero_route"]), variables.text("level_zero_version", values.version)
    is_needed = route is Route.RELEASE or (installs_driver and not _may_need_no_set(variables, profile, version))
    return LevelZeroSettings(
        route=route,
        version=version,
        replace_existing=variables["level_zero_replace_existing"],
        release_url=variables.text("level_zero_release_url", values.url),
        driver_set=_driver_set(variables, version, is_needed) if route in (Route.AUTO, Route.RELEASE) else None,
        omix_release=variables.text("level_zero_omix_release", values.version),
        ppa=repository(variables, "level_zero_ppa", "level_zero_ppa_url"),
    )


def oneapi(variables: Variables) -> OneapiSettings:
    return OneapiSettings(
        version=variables.text("oneapi_version", _compiler_version),
        components=variables.each("oneapi_components", values.package_name, as_words=True),
        newest_gcc_headers=variables["oneapi_newest_gcc_headers"],
        repository=repository(variables, "oneapi", "oneapi_repository_url"),
    )


def _may_need_no_set(variables: Variables, profile: Profile, version: str) -> bool:
    """On the route `auto` the cards decide, and Max and Flex take the version from Intel's LTS line."""
    if profile.gpus == 0 or not variables.are_sound("xpuci_profile", "preflight_gpu_count", "preflight_gpu_family"):
        return True
    if profile.gpu_family != "any":
        return profile.gpu_family in ("max", "flex")
    return variables.is_set("xpuci_intel_lts_release") or () < leading_numbers(version) < _AFTER_THE_LTS_LINES


def _driver_set(variables: Variables, version: str, is_needed: bool) -> driver_sets.DriverSet | None:
    extra_sets = {}
    for name, files in variables[_EXTRA_SETS].items():
        with variables.noting(_EXTRA_SETS):
            extra_sets[options.text(name, f"A set's name in {_EXTRA_SETS}")] = files
    if not variables.are_sound("level_zero_route", "level_zero_version", _EXTRA_SETS):
        return None
    try:
        return driver_sets.find(version, extra_sets)
    except driver_sets.NoSuchSetError as error:
        if is_needed:
            is_auto = variables["level_zero_route"] == Route.AUTO
            hint = " For a version of the LTS line, on Max or Flex, set level_zero_route: lts." if is_auto else ""
            variables.note("level_zero_version", f"{error}{hint}")
    except UsageError as error:
        if is_needed:
            variables.note(_EXTRA_SETS, str(error))
    return None


def _codename(text: str, name: str) -> str:
    return values.matching(text.lower(), name, "[a-z]+", "a name such as noble")
