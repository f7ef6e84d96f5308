"""Packs the package into the one file that hosts run."""

import base64
from pathlib import Path
from typing import Any

from ..module_utils.xpuci.provision import tool
from ..plugin_utils.leasing import LeasingAction

PACKAGE = Path(__file__).resolve().parents[1] / "module_utils/xpuci"


class ActionModule(LeasingAction):
    def work(self) -> dict[str, Any]:
        with self.leased():
            return self.module("host_tool", {"packed": base64.b64encode(tool.pack(PACKAGE)).decode()})
