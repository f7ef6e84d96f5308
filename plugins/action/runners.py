"""Registers, updates and retires a host's runners. With `rehearse`, it only finds out whether it could.

With `only_forget_original`, it stops once a copied disk has forgotten the machine that it came from.
"""

import os
from dataclasses import replace
from typing import Any

from ..module_utils.xpuci.github.credential import Credential
from ..module_utils.xpuci.github.enrolment import Enrolment
from ..module_utils.xpuci.github.session import Session
from ..module_utils.xpuci.inventory import settings
from ..module_utils.xpuci.provision.wishes import Wishes
from ..module_utils.xpuci.runner import release
from ..plugin_utils.leasing import LeasingAction
from ..plugin_utils.variables import plain


class ActionModule(LeasingAction):
    def work(self) -> dict[str, Any]:
        variables, rehearse = self.variables, self.arguments.get("rehearse", False)
        # The probe tells which account each runner already has.
        probed = plain(self.task_vars.get("_xpuci_probe", {}).get("host", {}))
        is_removal = self.arguments.get("state") == "absent"
        wanted = [] if is_removal else Wishes(self.host_name, variables, probed).registrations()
        enrolment = Enrolment(
            host=lambda arguments: self.module(
                "runner_folders", arguments | {"drain_timeout": variables["xpuci_drain_timeout"]}
            ),
            session=Session(self._credential()),
            source=release.from_variables(variables),
            take_over=settings.folders_to_take_over(variables),
            may_replace=variables["actions_runner_replace"],
            check_mode=self._task.check_mode,
        )
        if rehearse:
            enrolment.rehearse(wanted)
            return {"changed": False}
        try:
            with self.leased():
                if self.arguments.get("only_forget_original"):
                    enrolment.forget_original(wanted)
                else:
                    enrolment.run(wanted)
        finally:
            # One of them may be the cause of a failure.
            for warning in enrolment.warnings:
                self.warn(warning)
        result = {"changed": bool(enrolment.changes), "changes": enrolment.changes}
        if is_removal:
            return result | {"removed": enrolment.removed, "left": enrolment.warnings}
        return result

    def _credential(self) -> Credential:
        """The environment is read here: as a default in the argument spec, a token would show in verbose output."""
        token, registration_token = (self.variables[f"actions_runner_{kind}_token"] for kind in ("api", "registration"))
        app_id, app_key = (self.variables[f"actions_runner_app_{part}"] for part in ("id", "private_key"))
        credential = Credential(token, app_id, app_key, registration_token)
        # What the inventory gives wins, so that a developer's own GITHUB_TOKEN cannot get in its way.
        if credential == Credential():
            token, registration_token = (
                os.environ.get(name, "").strip() for name in ("GITHUB_TOKEN", "RUNNER_REGISTRATION_TOKEN")
            )
            credential = Credential("" if registration_token else token, registration_token=registration_token)
        if self._task.check_mode and credential == Credential():
            return replace(credential, registration_token="not-needed-in-check-mode")
        return credential
