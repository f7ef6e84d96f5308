"""Starts the runners, lifts the play's own drain, and waits until each listens."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import drain, self_update, service, settings
from ..module_utils.xpuci.cycle.policy import Policy
from ..module_utils.xpuci.runner import records

SPEC: dict[str, Any] = {}


def work(module: AnsibleModule) -> dict[str, Any]:
    names = records.names()
    changed = service.enable(names, module.check_mode)
    if module.check_mode:
        return {"changed": changed, "summary": []}
    drain.resume(drain.PLAY)
    report = service.await_listening(names)
    runners, lines = report.facts["runners"], [finding.summary for finding in report.findings]
    if not all(map(_is_in_service, runners)):
        return {"failed": True, "msg": "\n".join(f"{it.summary} {it.remedy}".strip() for it in report.findings)}
    versions = ", ".join(f"{part} {version}" for part, version in report.facts["versions"].items())
    stored = settings.load()
    policy = stored.policy if stored and stored.policy else Policy()
    summary = [*lines, f"Cards: {', '.join(report.facts['cards']) or 'none'}", versions, policy.summary]
    outdated = [runner for runner in runners if runner["update_failure"]]
    warnings = [f"{runner['name']}: {runner['update_failure']} {self_update.REMEDY}" for runner in outdated]
    return {"changed": changed, "summary": summary, "warnings": warnings}


def _is_in_service(runner: dict[str, Any]) -> bool:
    """One that retries a failed update gets a warning, whether it is caught during an attempt or between two."""
    retries_update = runner["state"] == "updating" and runner["update_failure"]
    return bool(runner["state"] in ("listening", "busy", "cleaning") or runner["drains"] or retries_update)


if __name__ == "__main__":
    adapter.run(SPEC, work)
