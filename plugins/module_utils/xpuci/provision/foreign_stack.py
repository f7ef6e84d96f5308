"""Finds the drivers, compilers, holds and apt sources that someone else has put on the host."""

from __future__ import annotations

from pathlib import Path

from .. import packages
from ..spec import families
from ..spec.foreign import Survey
from . import foreign_sources, holds, package_claims

# Where `make install` puts it.
BUILT_HEADER = Path("/usr/local/include/level_zero/ze_api.h")


def survey() -> Survey:
    installed, own_holds = packages.require_installed(), holds.own()
    held = sorted(name for name, package in installed.items() if package.held and name not in own_holds)
    has_headers = BUILT_HEADER.exists() or any(name in installed for name in families.HEADERS)
    return Survey(package_claims.foreign_stack(installed), held, foreign_sources.entries(), has_headers)
