"""Chooses the DPC++ compiler's packages."""

from ...module_utils.xpuci import paths
from ...module_utils.xpuci.spec import families
from ...module_utils.xpuci.spec.apt_source import Source
from ...module_utils.xpuci.spec.request import Request
from .host import Host


def wanted(host: Host) -> tuple[Request, list[Source]]:
    settings = host.settings.oneapi
    version, components = settings.version, settings.components
    series = ".".join(version.split(".")[:2])
    compiler = f"{families.COMPILER}{series}"
    request = Request(
        label=version,
        # icpx brings no C++ library or linker of its own.
        packages={compiler: version, **dict.fromkeys([*components, "g++"], "")},
        owns=[f"{families.COMPILER_PREFIX}*", *components],
        pinned=True,
        links={str(paths.COMPILER_LINK): f"/opt/intel/oneapi/compiler/{series}"},
        # The package holds next to nothing, and takes the newest build of its parts unless they are named too.
        lockstep=None if version == series else compiler,
        newest_gcc_headers=settings.newest_gcc_headers,
    )
    return request, [settings.repository.source("oneapi", "all", "main")]
