"""Chooses the route by which loader, runtime and compiler back end arrive, and the packages on it."""

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.packages import leading_numbers
from ...module_utils.xpuci.spec import families
from ...module_utils.xpuci.spec.apt_source import Source
from ...module_utils.xpuci.spec.families import OLD_RUNTIME, RUNTIME
from ...module_utils.xpuci.spec.request import DISTRIBUTION, Floor, Request
from ..inventory.driver_sets import DriverSet
from ..inventory.settings import Route
from . import intel_repository
from .host import Host

_LTS_2350_PACKAGES = [OLD_RUNTIME, "level-zero", "level-zero-dev", "intel-opencl-icd"]
_VENDOR_ADDRESSES = ["/kobuk-team/intel-graphics", "repositories.intel.com/gpu/"]


def wanted(host: Host) -> tuple[Request, list[Source]]:
    models, settings = [card.model for card in host.cards], host.settings.level_zero
    if not models:
        return Request("none"), []
    route = settings.route
    if route is Route.AUTO:
        route = Route.LTS if host.needs_dkms else Route.RELEASE
    pickiest = max(models, key=lambda model: model.runtime_floor)
    floor = Floor(RUNTIME, list(pickiest.runtime_floor), pickiest.name)
    if route is Route.PREINSTALLED:
        return Request(route.value, floor=floor), []

    source = _source(route, host)
    request = Request(route.value, owns=families.DRIVER, exclusive=True, pinned=True, floor=floor)
    if route is Route.RELEASE:
        if settings.driver_set is None:
            raise UsageError(
                f"This host's cards take the route `release`, and level_zero_version ({settings.version or 'unset'}) "
                "names no driver set that can be used. Choose one from docs/variables.md, or add or mend yours in "
                "level_zero_extra_sets."
            )
        _fill_from_release(request, settings.driver_set, settings.release_url)
    else:
        _fill_from_repository(request, settings.version, source)
    if route is Route.LTS and any(model.family.driver == "xe" for model in models):
        raise UsageError("Intel's LTS line does not drive Arc B cards. Set level_zero_route: release.")
    # The kernel side of a Max or Flex host needs the LTS source whatever the route.
    sources = {each.name: each for each in (source, intel_repository.lts(host) if host.needs_dkms else None) if each}
    request.vendors = [*_VENDOR_ADDRESSES, settings.ppa.url, host.settings.intel.repository.url]
    return request, list(sources.values())


def _source(route: Route, host: Host) -> Source | None:
    if route is Route.PPA:
        return host.settings.level_zero.ppa.source("intel-ppa", intel_repository.ubuntu_codename(host, "PPA"), "main")
    line = {Route.OMIX: intel_repository.omix, Route.LTS: intel_repository.lts}.get(route)
    return line(host) if line else None


def _fill_from_release(request: Request, driver_set: DriverSet, base: str) -> None:
    request.label = f"release {driver_set.name}"
    request.files = {sha256: f"{base}/{path.replace('+', '%2B')}" for sha256, path in driver_set.paths.items()}
    request.clears = families.DRIVER
    request.file_versions = dict(driver_set.versions)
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
