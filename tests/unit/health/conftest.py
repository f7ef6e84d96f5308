"""A host whose records, locks and metrics are real files, and whose smoke runs follow a script."""

import os
import pwd
import time
from dataclasses import replace

import pytest

from plugins.module_utils.xpuci import apt_locks, paths
from plugins.module_utils.xpuci.cycle import by_hand, metrics, state
from plugins.module_utils.xpuci.cycle.checkpoint import Checkpoint
from plugins.module_utils.xpuci.cycle.reporter import Reporter
from plugins.module_utils.xpuci.cycle.runner import Runner
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.health import requests, standing
from plugins.module_utils.xpuci.smoke import measure, smoke_run
from plugins.module_utils.xpuci.smoke.target import Target
from plugins.module_utils.xpuci.spec import checks, config, cycle_settings
from plugins.module_utils.xpuci.spec.levels import Level

STEPS = (
    (Level.QUICK, checks.KERNEL),
    (Level.STANDARD, checks.SYCL),
    (Level.STANDARD, checks.PEER),
    (Level.FULL, checks.MEMORY),
)
USER = pwd.getpwuid(os.getuid())


class Host:
    A, B, C = "0000:1b:00.0", "0000:3b:00.0", "0000:5b:00.0"

    def __init__(self):
        self.seat(one=(self.A, self.B), two=(self.C,))
        self.euid = 0
        # The check, or the image, that each card fails.
        self.broken = {}
        self.cannot_run = False
        self.extra = []
        self.speed = 100.0
        self.levels = []

    def seat(self, **cards):
        seats = tuple(config.Seat(name, USER.pw_name, own) for name, own in cards.items())
        every = tuple(card for own in cards.values() for card in own or ())
        self.config = config.HostConfig(cards=every, docker=False, seats=seats)

    def waive(self, *waived):
        self.config = replace(self.config, waived=tuple(check.id for check in waived))

    def runner(self, name="one"):
        options = {"idle_check_seconds": 5, "stop_grace_seconds": 1, "prune_above_percent": 100, "min_free_gib": 0}
        options |= {"caches": (), "reset_cards": False, "path": (), "started_hooks": (), "completed_hooks": ()}
        return Runner(self.config, self.config.seat(name), cycle_settings.Settings(**options, policy=None), USER)

    def smoke(self, level, *images, runner="one", new_baseline=False, **flags):
        target = replace(Target.of_seat(self.config, self.config.seat(runner)), **flags)
        return by_hand.check(target, Level(level), images, lambda _: None, new_baseline=new_baseline)

    def checkpoint(self, name="one"):
        """That of a supervisor which has just started."""
        reporter = Reporter(name)
        reporter.cards = self.runner(name).cards
        return Checkpoint(self.runner(name), reporter)

    def listen(self, name="one"):
        self.checkpoint(name).before_listening()
        state.write(name, state.State(state.Phase.LISTENING, time.time(), ""))
        metrics.publish(metrics.RunnerSample(name, Phase.LISTENING, cards=self.runner(name).cards))

    def owed(self):
        """The level that each card which is out of service has to pass."""
        cards = standing.of("one", self.config.cards, self.config.waived)
        return {card.subject: card.owed for card in cards if not card.is_fit}

    def metrics(self):
        return (metrics.FOLDER / "xpuci.prom").read_text().splitlines()

    def run(self, target, level, images=(), progress=None, versions=None):
        """Like a real run, it leaves a card that has failed out of the later steps."""
        self.levels.append(level)
        report = Report(list(self.extra), {"cards": list(target.cards), "affinity_mask": None, "versions": {}})
        if self.cannot_run:
            report.findings.append(checks.BUILD.could_not_run("/tmp is full.", remedy="Free some space."))
            return report
        cards = list(target.cards) or [None]

        def step(check, name):
            failed = [card for card in cards if self.broken.get(card) == name]
            found = [check.failed(f"{card} is wrong.", remedy="Mend it.", device=card) for card in failed]
            cards[:] = [card for card in cards if card not in failed]
            return found + [check.passed("Right.", device=card) for card in cards]

        for needed, check in STEPS:
            is_waived = target.cards and target.waives(check)
            is_scripted = any(finding.id == check.id for finding in self.extra)
            if Level(level).covers(needed) and not (is_waived or is_scripted):
                report.findings += step(check, check)
        for image in images:
            if image == "mistyped":
                report.findings.append(checks.IMAGE.could_not_run("It cannot be had.", remedy="Check the name."))
            else:
                report.findings += (found := step(checks.IMAGE, image))
                report.images |= {image: found}
        if level == "full" and report.healthy:
            samples = [{"card": card or "cpu", "metric": "compute", "value": self.speed} for card in cards]
            report.measurements = measure.summarise(samples)
            report.findings.append(measure.against_baseline(target.seat.name, report.measurements))
        return report


@pytest.fixture
def host(host_root, tmp_path, monkeypatch):
    host = Host()
    monkeypatch.setattr(apt_locks, "DPKG", (tmp_path / "lock-frontend",))
    monkeypatch.setattr(config, "load", lambda *_: host.config)
    monkeypatch.setattr(smoke_run, "run", host.run)
    monkeypatch.setattr(os, "geteuid", lambda: host.euid)
    monkeypatch.chdir(tmp_path)
    for folder in (paths.CONFIG_DIR, paths.UPGRADE_JOURNAL.parent):
        folder.mkdir(parents=True)
    requests.open_folder()
    host.listen("one")
    host.listen("two")
    host.levels.clear()
    return host
