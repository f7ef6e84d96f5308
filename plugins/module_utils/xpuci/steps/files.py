"""Writes root's files, and installs the host tool."""

import base64

from .. import systemd
from ..provision import files, tool
from ..spec.files import RELOAD
from ..spec.orders import InstallTool, WriteFiles
from ..spec.work import Work
from .context import Context


def carry_out(order: WriteFiles | InstallTool, context: Context) -> Work:
    if isinstance(order, InstallTool):
        return tool.install(base64.b64decode(order.packed))
    work = files.ensure(order.files, context.quiesce("changing the runners' settings"))
    if not work.changes and files.is_reload_owed(order.units):
        work.changes.append(RELOAD)
    if work.changes and order.units:
        systemd.systemctl("daemon-reload")
    return work
