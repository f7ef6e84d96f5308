"""Refuses a host that cannot become what the inventory says. With `role`, only that role's needs count."""

from typing import Any

from ..module_utils.xpuci.errors import UsageError
from ..module_utils.xpuci.provision.wishes import Wishes
from ..plugin_utils.probing import ProbingAction
from ..plugin_utils.variables import plain


class ActionModule(ProbingAction):
    def work(self) -> dict[str, Any]:
        role = self.arguments.get("role")
        probed = plain(self.task_vars.get("_xpuci_probe", {}).get("host"))
        if not probed:
            raise UsageError(
                f"{self.host_name} has not been read, so preflight cannot judge it. Check that it can be reached, and "
                "do not skip the tag `always`."
            )
        if role and probed["unusable_paths"]:
            # The admin's own tasks may have put a hook in place since the host was read.
            probed["unusable_paths"] = self.probe()["host"]["unusable_paths"]
        assessed = Wishes(self.host_name, self.variables, probed).host()
        if role:
            heading = f"The role {role} cannot run on {self.host_name}, and none of its tasks has run."
            problems = assessed["problems_of"][role]
        else:
            heading, problems = f"{self.host_name} cannot be set up. Nothing was changed.", assessed["problems"]
        if problems:
            raise UsageError("\n".join([heading, *(f"- {problem}" for problem in problems)]))
        return {"changed": False, "limits": assessed["warnings"]}
