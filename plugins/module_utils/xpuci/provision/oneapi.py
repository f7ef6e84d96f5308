"""Chooses the DPC++ compiler's packages."""

from collections.abc import Mapping
from typing import Any

from .. import paths
from ..inventory import values
from ..upgrade.request import Request, wish
from . import families
from .sources import Source


def plan(variables: Mapping[str, Any]) -> dict[str, Any]:
    version = values.matching(
        variables["oneapi_version"],
        "oneapi_version",
        r"20[0-9]{2}\.[0-9]+(\.[0-9]+(-[0-9]+)?)?",
        "like 2025.3 or 2025.3.2",
    )
    series = ".".join(version.split(".")[:2])
    components = values.package_names(variables["oneapi_components"], "oneapi_components")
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
        newest_gcc_headers=variables["oneapi_newest_gcc_headers"],
    )
    return wish(request, [Source.from_variables("oneapi", "all", "main", variables, "oneapi", "repository_url")])
