"""Chooses the route by which loader, runtime and compiler back end arrive, and the packages on it."""

from collections.abc import Mapping
from typing import Any

from ..errors import UsageError
from ..hardware.models import MODELS
from ..inventory import values
from ..packages import leading_numbers
from ..upgrade.request import DISTRIBUTION, Floor, Request, wish
from . import driver_sets, families, intel_repository
from .families import OLD_RUNTIME, RUNTIME
from .sources import Source

_LTS_2350_PACKAGES = [OLD_RUNTIME, "level-zero", "level-zero-dev", "intel-opencl-icd"]
_VENDOR_ADDRESSES = ["/kobuk-team/intel-graphics", "repositories.intel.com/gpu/"]


def plan(host: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    models = [MODELS[card["device_id"]] for card in host["cards"]]
    if not models:
        return wish(Request("none"))
    dkms = any(model.family.dkms for model in models)
    route = variables["level_zero_route"]
    if route == "auto":
        route = "lts" if dkms else "release"
    version = values.version(variables["level_zero_version"], "level_zero_version")
    pickiest = max(models, key=lambda model: model.runtime_floor)
    floor = Floor(RUNTIME, list(pickiest.runtime_floor), pickiest.name)
    if route == "preinstalled":
        return wish(Request(route, floor=floor))

    source = _source(route, host, variables)
    request = Request(route, owns=families.DRIVER, exclusive=True, pinned=True, floor=floor)
    if route == "release":
        _fill_from_release(request, version, variables)
    else:
        _fill_from_repository(request, version, source)
    if route == "lts" and any(model.family.driver == "xe" for model in models):
        raise UsageError("Intel's LTS line does not drive Arc B cards. Set level_zero_route: release.")
    # The kernel side of a Max or Flex host needs the LTS source whatever the route.
    sources = {each.name: each for each in (source, intel_repository.lts(host, variables) if dkms else None) if each}
    mirrors = [values.url(variables[name], name) for name in ("level_zero_ppa_url", "xpuci_intel_repository_url")]
    request.vendors = [*_VENDOR_ADDRESSES, *mirrors]
    return wish(request, list(sources.values()))


def _source(route: str, host: Mapping[str, Any], variables: Mapping[str, Any]) -> Source | None:
    if route == "ppa":
        codename = intel_repository.ubuntu_codename(host, variables, "PPA")
        return Source.from_variables("intel-ppa", codename, "main", variables, "level_zero_ppa", "url")
    line = {"omix": intel_repository.omix, "lts": intel_repository.lts}.get(route)
    return line(host, variables) if line else None


def _fill_from_release(request: Request, version: str, variables: Mapping[str, Any]) -> None:
    name, files = driver_sets.find(version, variables["level_zero_extra_sets"])
    base = values.url(variables["level_zero_release_url"], "level_zero_release_url")
    request.label = f"release {name}"
    request.files = {file["sha256"]: f"{base}/{file['path'].replace('+', '%2B')}" for file in files}
    request.clears = families.DRIVER
    request.file_versions = driver_sets.versions(files)
    runtime = request.file_versions[RUNTIME]
    if request.floor and leading_numbers(runtime) < tuple(request.floor.version):
        raise UsageError(request.floor.complaint(runtime))


def _fill_from_repository(request: Request, version: str, source: Source | None) -> None:
    old = source is not None and source.suite.endswith("/lts/2350")
    bundles = families.OMIX if request.label == "omix" else []
    names = _LTS_2350_PACKAGES if old else [*families.DRIVER_SET, *bundles]
    # These three are built together and share the runtime's version.
    request.packages = {name: version if name in (RUNTIME, "intel-opencl-icd", "intel-ocloc") else "" for name in names}
    # The release files keep IGC in /usr/local, where it would shadow the repository's.
    request.clears = [*families.DRIVER_SET, *families.OLD_NAMES, *families.OMIX, "intel-igc-*"]
    request.origin = source.origin if source else DISTRIBUTION
    request.label = " ".join(filter(None, (request.label, source.suite if source else "", version)))
