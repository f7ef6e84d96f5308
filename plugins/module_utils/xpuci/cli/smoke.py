"""`xpuci smoke`."""

import argparse
import contextlib
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..cycle import by_hand, gate, locks, state
from ..errors import UsageError
from ..findings import Report
from ..render import progress
from ..smoke.target import Target
from ..spec import checks, config
from ..spec.levels import Level
from . import output, seats

_SIGN_OFF_SECONDS = 10
_POLL_SECONDS = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--level",
        type=str.lower,
        choices=[level.value for level in Level],
        default="standard",
        help="quick: Level Zero. standard (default): also SYCL and card-to-card copies. full: also memory and speed",
    )
    seats.add_argument(parser)
    parser.add_argument("--image", action="append", default=[], help="also run the kernel in this image; repeatable")
    parser.add_argument("--expect-gpus", type=seats.card_count, metavar="N", help="cards on the host; 0 checks the CPU")
    parser.add_argument("--require-amx", action="store_true", help="fail unless AMX computes")
    parser.add_argument("--timeout", type=seats.seconds, metavar="SECONDS", help="time for one kernel (default 60)")
    parser.add_argument(
        "--new-baseline", action="store_true", help="with --level full: accept the measured speed, even if it is lower"
    )
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    images = checks.checked_image_names(arguments.image)
    is_full = Level(arguments.level) is Level.FULL
    if arguments.new_baseline and (not is_full or os.geteuid() != 0):
        raise UsageError("Only root's full check saves a baseline. Run `sudo xpuci smoke --level full --new-baseline`.")
    targets = _targets(arguments)
    # Runners share links and memory, so speed is measured for one at a time.
    at_once = 1 if is_full else len(targets)
    with progress.working("Checking") as show, ThreadPoolExecutor(at_once) as pool:
        reports = list(pool.map(lambda target: _check(target, arguments, images, show), targets))
    return output.emit(reports[0] if len(reports) == 1 else _merged(reports), arguments)


def _targets(arguments: argparse.Namespace) -> list[Target]:
    host, expected = config.load(), arguments.expect_gpus
    if arguments.timeout == 0:
        raise UsageError("--timeout must be more than 0.")
    targets = [Target.of_seat(host, seat) for seat in seats.chosen(host, arguments.runner) if host]
    return [
        replace(
            target,
            expected=target.expected if expected is None else expected,
            require_amx=target.require_amx or arguments.require_amx,
            timeout=arguments.timeout or target.timeout,
        )
        for target in targets or [Target.of_machine(expected == 0 or (expected is None and arguments.require_amx))]
    ]


def _check(target: Target, arguments: argparse.Namespace, images: list[str], show: Callable[[str], None]) -> Report:
    level = Level(arguments.level)
    with contextlib.ExitStack() as stack:
        if seat := target.seat:
            if os.geteuid() == 0:
                free = stack.enter_context(locks.borrow_seat(seat.name))
            else:
                free = os.environ.get(config.NAME_VARIABLE) == seat.name or not state.is_busy(seat.name)
            if not free:
                skipped = checks.BUSY.skipped(f"{seat.name} is running a job, so its hardware was left alone.")
                return Report([skipped], {"level": level.value, "cards": list(target.cards)}, inconclusive=True)
        report = by_hand.check(target, level, images, show, new_baseline=arguments.new_baseline)
    if report.failures and target.host and target.seat:
        _await_sign_off(target.host, target.seat)
    return report


def _await_sign_off(host: config.HostConfig, seat: config.Seat) -> None:
    """A job that is queued once the failure is known must wait for another runner, and not be refused by this one."""
    deadline = time.monotonic() + _SIGN_OFF_SECONDS
    while time.monotonic() < deadline and (now := state.read(seat.name)) and now.phase is state.Phase.LISTENING:
        if gate.is_open(host, seat):
            return
        time.sleep(_POLL_SECONDS)


def _merged(reports: list[Report]) -> Report:
    findings = list(dict.fromkeys(finding for report in reports for finding in report.findings))
    facts = {key: value for report in reports for key, value in report.facts.items()} | {"affinity_mask": None}
    merged = Report(findings, facts, inconclusive=any(report.inconclusive for report in reports))
    merged.facts["cards"] = [card for report in reports for card in report.cards]
    if measurements := [measurement for report in reports for measurement in report.measurements]:
        merged.measurements = measurements
    if names := [name for report in reports for name in report.images]:
        merged.images = {name: [it for report in reports for it in report.images.get(name, [])] for name in names}
    return merged
