"""Sums up a run. GitHub counts a skipped required check as passed; this gate does not."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from plugins.module_utils.xpuci.errors import UsageError, XpuciError

from . import workflow
from .inputs import Inputs


def run(inputs: Inputs) -> None:
    jobs = _parse(inputs.required("needs"))
    may_skip = inputs.words("may-skip")
    if unknown := [name for name in may_skip if name not in jobs]:
        raise UsageError(f"`may-skip` names {', '.join(unknown)}, but the gate needs only: {', '.join(jobs)}.")
    rows = [[name, job["result"], _tests(job)] for name, job in jobs.items()]
    workflow.summarise_table("Gate", [["Job", "Result", "Tests passed"], *rows])
    if found := objections(jobs, may_skip, require_tests=inputs.flag("require-tests")):
        raise XpuciError(f"The gate is closed: {'; '.join(found)}.")


def objections(jobs: Mapping[str, Any], may_skip: Collection[str], *, require_tests: bool) -> list[str]:
    found = []
    for name, job in jobs.items():
        if job["result"] == "success":
            if _tests(job) and not _ran_tests(job):
                found.append(f"{name} ran no test")
        elif job["result"] != "skipped" or name not in may_skip:
            found.append(f"{name} ended as {job['result']}")
    if require_tests and not any(map(_ran_tests, jobs.values())):
        found.append("no job reports a passed test in its `tests` output")
    return found


def _tests(job: Mapping[str, Any]) -> str:
    return str(job.get("outputs", {}).get("tests") or "")


def _ran_tests(job: Mapping[str, Any]) -> bool:
    return _tests(job).isdecimal() and int(_tests(job)) > 0


def _parse(text: str) -> dict[str, Any]:
    try:
        jobs = json.loads(text)
    except ValueError:
        jobs = None
    if not (jobs and isinstance(jobs, dict) and all(isinstance(j, dict) and "result" in j for j in jobs.values())):
        raise UsageError("The input `needs` names no job. Give the gate's job `needs:`, and pass toJSON(needs).")
    return jobs
