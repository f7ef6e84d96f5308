"""The host tool, which is the package that the modules use, packed into one file."""

import base64
from pathlib import Path

from ...module_utils.xpuci.spec import tool_archive
from ...module_utils.xpuci.spec.orders import InstallTool
from ...module_utils.xpuci.spec.work import Work
from .host import Host

_PACKAGE = Path(__file__).resolve().parents[2] / "module_utils/xpuci"


def work(host: Host) -> Work:
    return tool_archive.compare(tool_archive.read_sources(_PACKAGE), host.facts.tool)


def is_installed(host: Host) -> bool:
    return host.facts.tool.is_made_from(tool_archive.read_sources(_PACKAGE))


def order(_: Host) -> InstallTool:
    return InstallTool(packed())


def packed() -> str:
    return base64.b64encode(tool_archive.pack(_PACKAGE)).decode()
