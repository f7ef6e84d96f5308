"""Prints the fleet's table, and writes it as JSON and as a page."""

import json
import time
from pathlib import Path

from ..module_utils.xpuci import store
from ..module_utils.xpuci.errors import XpuciError
from ..plugin_utils.action import ControllerAction, Result
from ..plugin_utils.fleet import page, summary
from ..plugin_utils.memory import Memory
from ..plugin_utils.plan import wording


class ActionModule(ControllerAction):
    @property
    def role(self) -> str:
        return "fleet"

    def work(self) -> Result:
        notes = {str(host): Memory(host).notes for host in self.task_vars["ansible_play_hosts_all"]}
        fleet = summary.build([summary.row(host, it.answer, it.upgrade) for host, it in notes.items()])
        self.show(summary.table(fleet))
        if not self.check_mode:
            self._write(fleet)
        for host, it in notes.items():
            if self.check_mode and it.upgrade and it.plan:
                self.show(f"\n{wording.render(host, it.plan)}")
        if ailing := [f"{host.name} ({host.status.value})" for host in fleet.hosts if not host.has_passed]:
            raise XpuciError(f"These hosts did not pass: {', '.join(ailing)}. The table above says why.")
        return {"changed": False}

    def _write(self, fleet: summary.Fleet) -> None:
        folder = Path(self.read_arguments().run.report_folder).expanduser().resolve()
        try:
            store.write_atomically(folder / "fleet.json", json.dumps(fleet.to_json(), indent=2).encode())
            store.write_atomically(
                folder / "fleet.html", page.render(fleet, time.strftime("%Y-%m-%d %H:%M %Z")).encode()
            )
        except OSError as error:
            raise XpuciError(f"The report cannot be written: {error}. Set fleet_report_folder.") from error
        self.show(f"\nAlso in {folder}/fleet.json and fleet.html.")
