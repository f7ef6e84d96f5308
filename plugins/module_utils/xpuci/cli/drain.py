"""`xpuci drain`."""

import argparse
import getpass
import os

from ..cycle import drain
from ..errors import UsageError
from ..findings import Check, Report
from ..render import progress
from ..spec import config
from . import output, seats

DRAINED = Check("drain.drained", "The runners have no job, and take none until the drain is lifted.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_subject(parser)
    parser.add_argument("--reason", default="", help="shown by `xpuci status`")
    parser.add_argument(
        "--timeout",
        type=seats.seconds,
        default=36000,
        metavar="SECONDS",
        help="how long to wait for jobs (default: 10 h)",
    )
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    owner, runners = subject(arguments)
    owner = drain.person(owner)
    with progress.working("Draining") as show:
        drain.drain(owner, arguments.reason, runners, arguments.timeout, progress=show)
    finding = DRAINED.passed(
        f"Drained {', '.join(runners) or 'the host'}. Lift it with `xpuci resume --owner {owner}`."
    )
    return output.emit(Report([finding]), arguments, text=finding.summary)


def add_subject(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runner", action="append", default=[], metavar="NAME", help="repeatable (default: all)")
    parser.add_argument("--owner", help="whose drain it is (default: the user who called sudo)")


def subject(arguments: argparse.Namespace) -> tuple[str, list[str]]:
    if os.geteuid() != 0:
        raise UsageError("Only root can drain or resume a runner. Use sudo.")
    if (host := config.load()) is None:
        raise UsageError("This host has no runners, because site.yml has not set it up.")
    owner = arguments.owner or os.environ.get("SUDO_USER") or getpass.getuser()
    return owner, [host.seat(name).name for name in arguments.runner]
