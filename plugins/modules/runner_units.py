"""Starts the runners, lifts the play's own drain, and waits until each listens."""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import adapter
from ..module_utils.xpuci.cycle import drain, service
from ..module_utils.xpuci.runner import records

SPEC: dict[str, Any] = {}


def work(module: AnsibleModule) -> dict[str, Any]:
    names = records.names()
    changed = service.enable(names, module.check_mode)
    if module.check_mode:
        return {"changed": changed, "summary": []}
    drain.resume(service.PLAY)
    report = service.await_listening(names)
    runners, lines = report.facts["runners"], [finding.summary for finding in report.findings]
    late = [
        runner
        for runner in runners
        if runner["state"] not in ("listening", "busy", "cleaning") and not runner["drains"]
    ]
    if late:
        return {"failed": True, "msg": "\n".join(f"{it.summary} {it.remedy}".strip() for it in report.findings)}
    versions = ", ".join(f"{part} {version}" for part, version in report.facts["versions"].items())
    return {"changed": changed, "summary": [*lines, f"Cards: {', '.join(report.facts['cards']) or 'none'}", versions]}


if __name__ == "__main__":
    adapter.run(SPEC, work)
