"""Prints the fleet's table, and writes it as JSON and as a page."""

import json
import time
from pathlib import Path
from typing import Any

from ansible.utils.display import Display

from ..module_utils.xpuci import store
from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.fleet import page, summary
from ..plugin_utils.action import Action
from ..plugin_utils.variables import plain


class ActionModule(Action):
    _requires_connection = False

    def work(self) -> dict[str, Any]:
        hostvars, hosts = self.task_vars["hostvars"], self.task_vars["ansible_play_hosts_all"]
        results = {str(host): plain(hostvars[host].get("_fleet_inspection", {})) for host in hosts}
        fleet = summary.build(results, {str(host): plain(hostvars[host].get("_xpuci_upgrade")) for host in hosts})
        Display().display(summary.table(fleet))
        folder = Path(self.variables["fleet_report_folder"]).expanduser().resolve()
        try:
            store.write_atomically(folder / "fleet.json", json.dumps(fleet, indent=2).encode())
            store.write_atomically(
                folder / "fleet.html", page.render(fleet, time.strftime("%Y-%m-%d %H:%M %Z")).encode()
            )
        except OSError as error:
            raise XpuciError(f"The report cannot be written: {error}. Set fleet_report_folder.") from error
        Display().display(f"\nAlso in {folder}/fleet.json and fleet.html.")
        if ailing := [
            f"{it['name']} ({it['status']})" for it in fleet["hosts"] if it["status"] not in ("pass", "warn")
        ]:
            raise XpuciError(f"These hosts did not pass: {', '.join(ailing)}. The table above says why.")
        return {"changed": False}
