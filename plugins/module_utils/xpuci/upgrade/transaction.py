"""One change to the stack: drain, baseline, install, judge, and then keep it or go back.

Each phase is in the journal before it starts, and the host stays drained until there is a verdict. So a run that
is killed at any point leaves no unproven host taking jobs, and the next run carries on.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .. import packages, paths
from ..cycle import drain, quarantine, service, state
from ..errors import XpuciError
from ..findings import Report
from ..provision import tool
from ..provision.apt import Apt
from . import records, shelf, switch, verdict
from .records import Journal, Plan

OWNER = "upgrade"


@dataclass
class Outcome:
    # unchanged, reboot, proven, unproven, rolled-back or held.
    state: str
    message: str = ""
    verdict: dict[str, Any] = field(default_factory=dict)


@dataclass
class Transaction:
    apt: Apt
    drain_timeout: float
    slowdown_limit: float
    images: Sequence[str] = ()

    def begin(self, staged: Mapping[str, Plan | None]) -> Outcome:
        """`staged` has None for a role that needs nothing. That also drops what a killed run had planned for it."""
        journal = records.journal()
        merged = {**(journal.plans if journal else {}), **staged}
        plans = {role: plan for role, plan in merged.items() if plan}
        if not (plans or journal):
            drain.resume(OWNER)
            return Outcome("unchanged")
        baseline = journal.baseline if journal else None
        try:
            service.quiesce(f"changing {', '.join(plans) or 'the stack'}", self.drain_timeout, OWNER)
            if journal is None and self._can_judge and any(plan.is_upgrade for plan in plans.values()):
                baseline = self._check("full").to_json()
        except XpuciError:
            if journal is None:
                drain.resume(OWNER)
            raise
        records.save_journal(Journal("installing", plans, baseline))
        records.owe_reboot([reason for plan in plans.values() for reason in plan.reboot])
        return self.advance()

    def advance(self) -> Outcome:
        """Go on until there is a verdict, or until the host has to reboot."""
        if (journal := records.journal()) is None:
            return Outcome("unchanged")
        steps = {
            "installing": self._install,
            "judging": self._judge,
            "restoring": self._restore,
            "verifying": self._verify,
        }
        while True:
            if journal.phase in ("judging", "verifying") and (reasons := records.reboot_owed()):
                return Outcome("reboot", "; ".join(reasons))
            if outcome := steps[journal.phase](journal):
                return outcome
            records.save_journal(journal)

    @property
    def _can_judge(self) -> bool:
        """A role that is used alone may run on a host that has no smoke check."""
        return paths.TOOL.exists() and paths.HOST_CONFIG.exists()

    def _check(self, level: str) -> Report:
        return tool.report(["smoke", "--level", level, *(f"--image={image}" for image in self.images)])

    def _verdict(self, journal: Journal) -> dict[str, Any]:
        level = "full" if journal.baseline else "standard"
        return verdict.judge(lambda: self._check(level), journal.baseline, self.slowdown_limit)

    def _install(self, journal: Journal) -> None:
        try:
            switch.install(journal.plans.values(), self.apt)
            journal.phase = "judging"
        except XpuciError as error:
            if not journal.baseline:
                raise
            journal.phase = "restoring"
            journal.rejection = {"problems": [str(error)], "comparison": [], "before": {}, "after": {}}

    def _judge(self, journal: Journal) -> Outcome | None:
        found = self._verdict(journal) if self._can_judge else {"problems": []}
        if not found["problems"]:
            self._commit(journal)
            return Outcome(
                "proven", ", ".join(f"{role}: {plan.target.name}" for role, plan in journal.plans.items()), found
            )
        if journal.baseline is None:
            # There is nothing to go back to. Each runner's own check keeps it offline for as long as it fails.
            self._close()
            return Outcome("unproven", "\n".join(["The host does not pass its check.", *found["problems"]]), found)
        journal.phase, journal.rejection = "restoring", found
        return None

    def _restore(self, journal: Journal) -> Outcome | None:
        try:
            switch.install(_reversed(journal), self.apt)
        except XpuciError as error:
            return self._hold(journal, [str(error)])
        journal.phase = "verifying"
        return None

    def _verify(self, journal: Journal) -> Outcome:
        problems = self._verdict(journal)["problems"]
        was_healthy = bool(journal.baseline) and Report.from_json(journal.baseline or {}).healthy
        if problems and was_healthy:
            return self._hold(journal, problems)
        self._close()
        ending = (
            "It failed before the change too, and still does."
            if problems
            else "It passed its check, and takes jobs again."
        )
        return Outcome(
            "rolled-back", f"{_rejected(journal)}\nThe host was rolled back. {ending}", journal.rejection or {}
        )

    def _hold(self, journal: Journal, problems: list[str]) -> Outcome:
        before, after = ((journal.rejection or {}).get(side, {}).get("kernel") for side in ("before", "after"))
        remedy = (
            f"Boot the previous kernel, {before}, which is still installed" if before != after else "Mend the cause"
        )
        reason = f"An upgrade failed, and so did its rollback: {problems[0]} {remedy}, then rerun site.yml."
        quarantine.hold_host(reason)
        self._close()
        return Outcome("held", f"{_rejected(journal)}\n{reason}\nThe host stays quarantined.", journal.rejection or {})

    def _commit(self, journal: Journal) -> None:
        if left := {role: plan.fallback for role, plan in journal.plans.items() if plan.fallback and plan.is_upgrade}:
            records.save_previous(left)
        records.save_known_good(records.known_good() | {role: plan.target for role, plan in journal.plans.items()})
        quarantine.release_host()
        self._close()
        kept = [*records.known_good().values(), *records.previous().values()]
        shelf.keep_only({sha256 for each in kept for sha256 in each.files.values()})

    def _close(self) -> None:
        records.JOURNAL.unlink()
        drain.resume(OWNER)
        state.request_rechecks()


def mend(apt: Apt) -> None:
    """apt can plan nothing while an install is half done, so finish the one that was cut short."""
    journal = records.journal()
    if journal and journal.phase in ("installing", "restoring"):
        apt.repair()
        if not all(package.complete for package in (packages.installed() or {}).values()):
            switch.install(journal.plans.values() if journal.phase == "installing" else _reversed(journal), apt)


def rollback_plans() -> dict[str, Plan]:
    """Plans that undo the last upgrade."""
    current = records.known_good()
    undone = (switch.reverse(Plan(target=current[role], fallback=old)) for role, old in records.previous().items())
    if not (plans := {role: plan for role, plan in zip(records.previous(), undone, strict=True) if plan}):
        raise XpuciError("This host has had no upgrade, so there is no earlier set to go back to.")
    return plans


def _reversed(journal: Journal) -> list[Plan]:
    return [undo for plan in journal.plans.values() if (undo := switch.reverse(plan))]


def _rejected(journal: Journal) -> str:
    change = ", ".join(f"{role} {plan.target.name}" for role, plan in journal.plans.items())
    rejection = journal.rejection or {}
    table = [verdict.table(rejection)] if rejection.get("after") else []
    return "\n".join([f"The change to {change} was rejected.", *rejection.get("problems", []), *table])
