"""Hands oneAPI's environment on to a job's later steps."""

import os
from pathlib import Path

from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.errors import XpuciError

from . import workflow

SCRIPT = Path("/etc/xpuci/oneapi.sh")
_SHELL_VARIABLES = ("_", "OLDPWD", "PWD", "SHLVL")


def export() -> None:
    if not SCRIPT.is_file():
        raise XpuciError(f"`oneapi` is set, but this host has no {SCRIPT}. Run site.yml with the oneapi role.")
    listing = process.output(["bash", "-c", 'source "$0" >&2 && env -0', SCRIPT], env=os.environ, timeout=120)
    after = dict(entry.split("=", 1) for entry in listing.split("\0") if entry)
    known = os.environ["PATH"].split(":")
    workflow.prepend_path([folder for folder in after.pop("PATH").split(":") if folder not in known])
    workflow.export(
        {name: value for name, value in after.items() if os.environ.get(name) != value and name not in _SHELL_VARIABLES}
    )
