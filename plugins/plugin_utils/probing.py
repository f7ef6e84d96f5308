"""The controller's side of the probe: it tells the host which paths the inventory names."""

from dataclasses import asdict
from typing import Any

from ..module_utils.xpuci.inventory import needs, settings
from .action import Action


class ProbingAction(Action):
    def probe(self) -> dict[str, Any]:
        assumed = self._needs(seats=[])
        result = self._ask(assumed)
        # Only the host knows whether a runner keeps an account of another name than the inventory suggests.
        actual = self._needs((result["host"]["provisioned"] or {}).get("seats", []))
        return result if actual == assumed else self._ask(actual)

    def _needs(self, seats: list[dict[str, Any]]) -> list[dict[str, Any]]:
        accounts = {seat["name"]: seat["user"] for seat in seats}
        return [asdict(it) for it in needs.of_jobs(self.host_name, self.variables, accounts)]

    def _ask(self, needed: list[dict[str, Any]]) -> dict[str, Any]:
        return self.module("host_probe", {"needed": needed, "data_folder": settings.data_folder(self.variables)})
