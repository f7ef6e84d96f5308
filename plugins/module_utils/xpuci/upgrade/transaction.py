"""One change to the stack: drain, baseline, install, judge, and then keep it or go back.

Each phase is in the journal before it starts, and the host stays drained until there is a verdict. So a run that
is killed at any point leaves no unproven host taking jobs, and the next run carries on.
"""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .. import packages
from ..cycle import drain, quarantine, quiet, state
from ..errors import XpuciError
from ..findings import Report
from ..provision import tool
from ..provision.apt import Apt
from ..spec import stack_records
from ..spec.judgement import Ending, Judgement, Outcome
from ..spec.levels import Level
from ..spec.stack_records import Journal, Phase, Plan
from . import boot, deb_cache, footprint, give_back, installation, opening, stack_state, trial, verdict

OWNER = drain.UPGRADE


@dataclass
class Transaction:
    apt: Apt
    drain_timeout: float
    slowdown_limit: float
    images: Sequence[str] = ()
    # Seconds for which a kernel on trial waits to be judged.
    trial_timeout: int = 1200

    def begin(self, prepared: Mapping[str, Plan | None], undo: bool = False) -> Outcome:
        """`prepared` has None for a role that needs nothing. That also drops what a killed run had planned for it."""
        journal = stack_records.journal()
        if journal and trial.has_failed(journal):
            # The way back is finished before anything else is tried.
            return self.advance()
        merged = {**(journal.plans if journal else {}), **prepared}
        plans = {role: plan for role, plan in merged.items() if plan}
        if not (plans or journal or self._has_something_to_prove):
            drain.resume(OWNER)
            return Outcome(Ending.UNCHANGED)
        try:
            quiet.quiesce(f"changing {', '.join(plans) or 'the stack'}", self.drain_timeout, OWNER)
            # A held host is compared with what it was before the upgrade that failed, and not with itself.
            baseline = journal.baseline if journal else quarantine.held_baseline() or self._baseline(plans)
            footprint.require_unmoved([plan for plan in prepared.values() if plan], self.apt)
            stack_records.save_journal(opening.journal(opening.with_proven_fallbacks(plans), baseline, undo, journal))
        except (XpuciError, OSError):
            if journal is None:
                drain.resume(OWNER)
            raise
        # Not for what an earlier run planned: a second reboot would end the trial that the first one began.
        stack_records.owe_reboot([reason for plan in prepared.values() if plan for reason in plan.reboot])
        return self.advance()

    def advance(self) -> Outcome:
        """Go on until there is a verdict, or until the host has to reboot."""
        if (journal := stack_records.journal()) is None:
            return Outcome(Ending.UNCHANGED)
        steps = {
            Phase.INSTALLING: self._install,
            Phase.JUDGING: self._judge,
            Phase.RESTORING: self._restore,
            Phase.VERIFYING: self._verify,
        }
        while True:
            if outcome := steps[journal.phase](journal):
                return outcome
            stack_records.save_journal(journal)

    @property
    def _can_judge(self) -> bool:
        return stack_state.has_check()

    @property
    def _has_something_to_prove(self) -> bool:
        return self._can_judge and bool(quarantine.host_hold() or stack_records.unproven())

    def _baseline(self, plans: Mapping[str, Plan]) -> dict[str, object] | None:
        if not (self._can_judge and opening.has_upgrade(plans)):
            return None
        report = self._check(Level.FULL)
        verdict.require_usable(report)
        if report.healthy and stack_records.unproven():
            stack_records.save_as_proven({})
        return report.to_json() if opening.has_upgrade(opening.with_proven_fallbacks(plans)) else None

    def _check(self, level: Level) -> Report:
        return tool.report(["smoke", "--level", level.value, *(f"--image={image}" for image in self.images)])

    def _verdict(self, journal: Journal) -> Judgement:
        level = Level.FULL if journal.baseline else Level.STANDARD
        return verdict.judge(
            lambda: self._check(level), journal.baseline, None if journal.undo else self.slowdown_limit
        )

    def _install(self, journal: Journal) -> None:
        try:
            trial.prepare(journal, self.trial_timeout, self.apt)
            installation.install(journal.plans.values(), self.apt)
            trial.arm_if_due(journal, self.trial_timeout, self.apt)
            journal.phase, journal.start = Phase.JUDGING, None
        except (XpuciError, OSError) as error:
            if journal.start and footprint.of(journal.plans.values()).items() <= journal.start.footprint.items():
                stack_records.owe_reboot_only_for(journal.start.reboot_owed)
                self._close(journal)
                raise XpuciError(f"The install did not begin, and the host keeps the stack it had: {error}") from error
            if not (journal.baseline or journal.trial):
                raise XpuciError("\n".join([str(error), *self._undo_first_install(journal)])) from error
            journal.phase, journal.start = Phase.RESTORING, None
            journal.rejection = Judgement([str(error)])

    def _judge(self, journal: Journal) -> Outcome | None:
        if stack_records.reboot_owed():
            return self._reboot(journal)
        if complaint := trial.wrong_kernel(journal):
            found = Judgement([complaint])
        elif self._can_judge:
            found = self._verdict(journal)
        else:
            self._commit(journal, is_proven=False)
            return Outcome(
                Ending.UNCHECKED, "It is installed, and unproven: the host has no check yet. site.yml proves it."
            )
        if not found.problems:
            sets = stack_records.unproven() | {role: plan.target for role, plan in journal.plans.items()}
            self._commit(journal, is_proven=True)
            parts = [f"{role}: {kept.name}" for role, kept in sets.items()]
            if journal.kernels or journal.trial or journal.undo:
                parts.append(f"kernel: {boot.running()}")
            return Outcome(Ending.PROVEN, ", ".join(parts), found)
        if not (journal.baseline or journal.trial):
            # There is nothing to go back to. Each runner's own check keeps it offline for as long as it fails.
            if found.could_not_check:
                lines = ["The host could not be checked.", *found.problems]
            else:
                lines = ["The host does not pass its check.", *found.problems, *self._undo_first_install(journal)]
            self._close(journal)
            return Outcome(Ending.UNPROVEN, "\n".join(lines), found)
        journal.phase, journal.rejection = Phase.RESTORING, found
        return None

    def _restore(self, journal: Journal) -> Outcome | None:
        must_leave_kernel = trial.give_up(journal)
        try:
            installation.install(_reversed(journal), self.apt)
        except XpuciError as error:
            # The new kernel may be the cause, so it is tried again on the old one.
            return self._reboot(journal) if must_leave_kernel else self._hold(journal, [str(error)])
        if journal.rejection:
            journal.rejection.problems += self._undo_first_install(journal)
        journal.phase = Phase.VERIFYING
        return None

    def _undo_first_install(self, journal: Journal) -> list[str]:
        """A set with no proven one before it may have replaced someone's own driver, which then comes back."""
        never_proven = map(Plan, stack_records.unproven().values())
        return give_back.undo_first_install([*journal.plans.values(), *never_proven], self.apt)

    def _verify(self, journal: Journal) -> Outcome:
        if stack_records.reboot_owed():
            return self._reboot(journal)
        if journal.baseline is None:
            self._close(journal)
            return Outcome(Ending.UNPROVEN, verdict.rejection(journal), journal.rejection or Judgement())
        found = self._verdict(journal)
        if not found.problems:
            ending = "It passed its check, and takes jobs again."
        elif found.could_not_check:
            ending = (
                f"Each runner returns once it passes its own check, since this one did not run: {found.problems[0]}"
            )
        elif Report.from_json(journal.baseline).healthy:
            return self._hold(journal, found.problems)
        else:
            ending = "It failed before the change too, and still does."
        self._close(journal)
        return Outcome(
            Ending.ROLLED_BACK,
            f"{verdict.rejection(journal)}\nThe host was rolled back. {ending}",
            journal.rejection or Judgement(),
        )

    def _reboot(self, journal: Journal) -> Outcome:
        lines = [f"{'; '.join(stack_records.reboot_owed())}."]
        if journal.rejection:
            lines.append(verdict.rejection(journal))
        elif journal.trial:
            lines.append(trial.terms(journal.trial, self.trial_timeout))
        return Outcome(Ending.REBOOT, "\n".join(lines))

    def _hold(self, journal: Journal, problems: list[str]) -> Outcome:
        before = journal.rejection.before.get("kernel") if journal.rejection else None
        remedy = "Mend the cause"
        if before not in (None, boot.running()):
            remedy = f"Boot the previous kernel, {before}, which is still installed"
        reason = f"An upgrade failed, and so did its rollback: {problems[0]} {remedy}, then rerun site.yml."
        quarantine.hold_host(reason, journal.baseline)
        self._close(journal)
        return Outcome(
            Ending.HELD,
            f"{verdict.rejection(journal)}\n{reason}\nThe host stays quarantined.",
            journal.rejection or Judgement(),
        )

    def _commit(self, journal: Journal, is_proven: bool) -> None:
        # After a reboot by hand the plans are made anew, and only the journal knows that they brought a kernel.
        has_new_kernel = journal.kernels or journal.trial
        moved = {role: plan for role, plan in journal.plans.items() if plan.is_upgrade or has_new_kernel}
        if left := {role: plan.fallback for role, plan in moved.items() if plan.fallback}:
            # After an undo there is nothing to go back to, or a second one would bring the newer set again.
            kernel = journal.trial.proven if journal.trial and not journal.undo else None
            stack_records.save_previous({} if journal.undo else left, kernel)
        installed = {role: plan.target for role, plan in journal.plans.items()}
        if is_proven:
            stack_records.save_as_proven(installed)
            quarantine.release_host()
        else:
            stack_records.save_as_unproven(installed)
        self._close(journal, passed=True)
        kept = [*stack_records.in_place().values(), *stack_records.previous().values()]
        deb_cache.keep_only({sha256 for each in kept for sha256 in each.files.values()})

    def _close(self, journal: Journal, passed: bool = False) -> None:
        trial.conclude(journal, passed)
        stack_records.JOURNAL.unlink()
        drain.resume(OWNER)
        state.request_rechecks()


def mend(apt: Apt) -> None:
    """apt can plan nothing while an install is half done. Finish it or, if that cannot be, take it back."""
    journal = stack_records.journal()
    if not (journal and journal.phase in (Phase.INSTALLING, Phase.RESTORING)):
        return
    apt.repair()
    forward = list(journal.plans.values()) if journal.phase is Phase.INSTALLING else []
    for plans in (forward, _reversed(journal)):
        with contextlib.suppress(XpuciError):
            if plans and _incomplete():
                installation.install(plans, apt)
    own = {name for plan in journal.plans.values() for name in (*plan.target.packages, *plan.extras)}
    apt.finish_files([], [name for name in _incomplete() if name in own])


def _incomplete() -> list[str]:
    return [name for name, package in packages.require_installed().items() if not package.complete]


def _reversed(journal: Journal) -> list[Plan]:
    return [undo for plan in journal.plans.values() if (undo := plan.reverse())]
