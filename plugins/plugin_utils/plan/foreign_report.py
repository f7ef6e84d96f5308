"""What preflight says of other people's drivers, compilers, holds and apt sources. Pure: it judges the survey."""

import contextlib
from dataclasses import dataclass, field

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.spec import families, foreign
from ...module_utils.xpuci.spec.apt_source import Source, rivals
from ...module_utils.xpuci.spec.foreign import Survey
from ...module_utils.xpuci.spec.request import Request
from ..inventory.settings import Route
from . import intel_gpu, level_zero, oneapi, software
from .host import Host


@dataclass
class Assessment:
    problems: list[str]
    # One for each kind of thing that is not ours, with what becomes of it.
    lines: list[str]


@dataclass
class _Wanted:
    requests: list[Request] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)


def assess(host: Host) -> Assessment:
    found, wanted = host.facts.foreign, _wanted(host)
    consent = host.settings.level_zero.replace_existing
    problems, in_the_way = [], []
    for request in wanted.requests:
        names = foreign.obstacles(found, request, {})
        in_the_way += names
        if names and not consent:
            problems.append(foreign.refusal(found, request, names) + _sources_at_stake(found, wanted, request))
    problems += filter(None, (source.complaint(found.sources) for source in wanted.sources.values()))
    if host.cards and host.settings.level_zero.route is Route.PREINSTALLED and not found.has_headers:
        problems.append(_lacking_headers(found))
    return Assessment(problems, _package_lines(found, in_the_way, consent) + _source_lines(found, wanted, consent))


def _lacking_headers(found: Survey) -> str:
    """With no version, apt would take the newest headers, and move the loader with them."""
    loader, headers = ("level-zero", "level-zero-dev") if "level-zero" in found.packages else ("libze1", "libze-dev")
    package = f"{headers}={found.packages[loader]}" if loader in found.packages else headers
    return (
        "The check of the cards needs Level Zero's headers, and with level_zero_route: preinstalled xpuci installs no "
        f"part of the driver. Run `apt-get install {package}` on the host, or choose another level_zero_route."
    )


def _wanted(host: Host) -> _Wanted:
    wanted = _Wanted()
    for role in (intel_gpu, level_zero, oneapi):
        # Other checks report a role that cannot be planned.
        with contextlib.suppress(UsageError):
            request, sources = role.wanted(host)
            wanted.requests.append(request)
            wanted.sources |= {source.name: source for source in sources}
    wanted.sources |= {source.name: source for source in software.docker_packages(host).sources}
    return wanted


def _rival_files(found: Survey, wanted: _Wanted) -> list[str]:
    vendors = [address for request in wanted.requests for address in request.vendors]
    return sorted({entry.file for entry in rivals(found.sources, wanted.sources.values(), vendors)})


def _sources_at_stake(found: Survey, wanted: _Wanted, request: Request) -> str:
    files = _rival_files(found, wanted) if request.exclusive else []
    return f" That consent also switches off the driver's apt source in {', '.join(files)}." if files else ""


def _package_lines(found: Survey, in_the_way: list[str], consent: bool) -> list[str]:
    lines = []
    drivers = [name for name in found.packages if not name.startswith(families.COMPILER_PREFIX)]
    compilers = [name for name in found.packages if name.startswith(families.COMPILER)]
    kinds = (
        ("A GPU driver", drivers, "It stays as it is.")
        if any(map(families.is_driver, drivers))
        else ("Libraries of the GPU driver", drivers, "A driver set may update and hold them, until it is removed."),
        ("A compiler", compilers, "It stays, and is held for as long as jobs use it."),
    )
    for kind, names, otherwise in kinds:
        if set(names).intersection(in_the_way):
            fate = "xpuci replaces that, and remove.yml puts it back." if consent else "Replacing that needs consent."
            lines.append(f"{kind}: {found.describe(names)}. {fate}")
        elif names:
            lines.append(f"{kind}: {found.describe(names)}. {otherwise}")
    if others := [name for name in found.holds if name not in (*drivers, *compilers)]:
        lines.append(f"Holds on {', '.join(others)}. They stay, and a change that needs one of these is refused.")
    return lines


def _source_lines(found: Survey, wanted: _Wanted, consent: bool) -> list[str]:
    fate = "It is switched off, and remove.yml puts it back." if consent else "It stays, and no driver comes from it."
    lines = [f"An apt source of GPU drivers in {file}. {fate}" for file in _rival_files(found, wanted)]
    for source in wanted.sources.values():
        if twins := source.twins(found.sources):
            lines.append(f"An apt source for {source.name} in {twins[0].file}. It is used as it is, with its own key.")
    return lines
