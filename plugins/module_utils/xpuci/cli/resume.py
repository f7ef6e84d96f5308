"""`xpuci resume`."""

import argparse

from ..cycle import drain, quarantine, state
from ..findings import Check, Report
from . import output
from .drain import add_subject, subject

RESUMED = Check("drain.resumed", "No drain or hold keeps the runners offline. Each still has to pass its check.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_subject(parser)
    parser.add_argument("--force", action="store_true", help="also lift others' drains, and a failed rollback's hold")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    owner, runners = subject(arguments)
    drain.resume(owner, runners, arguments.force)
    if arguments.force and not runners:
        quarantine.release_host()
    state.request_rechecks(runners)
    if left := drain.obstacles(runners):
        remedy = "Ask whoever set it to lift it, or use `xpuci resume --force`."
        return output.emit(Report([RESUMED.failed(f"Still offline: {'; '.join(left)}", remedy=remedy)]), arguments)
    finding = RESUMED.passed("Resumed. Each runner listens once it has passed its check.")
    return output.emit(Report([finding]), arguments, text=finding.summary)
