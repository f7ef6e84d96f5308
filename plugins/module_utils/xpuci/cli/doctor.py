"""`xpuci doctor`."""

import argparse
from pathlib import Path

from ..cycle import doctor_view
from ..doctor import examination
from ..errors import UsageError
from . import output, seats


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--root", type=Path, default=Path("/"), metavar="DIR", help="judge a captured tree instead")
    parser.add_argument("--runner", metavar="NAME", help="judge only this runner's user and cards")
    parser.add_argument("--user", metavar="NAME", help="the user who must be able to open the cards")
    parser.add_argument("--expect-gpus", type=seats.card_count, metavar="N", help="how many cards the host must have")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if not arguments.root.is_dir():
        raise UsageError(f"{arguments.root} is not a folder. Unpack a bundle with `tar -xf`, and name its folder.")
    root = arguments.root.resolve()
    job_cycle = doctor_view.findings(arguments.runner) if root == Path("/") else []
    report = examination.examine(
        root, runner=arguments.runner, user=arguments.user, expect_gpus=arguments.expect_gpus, job_cycle=job_cycle
    )
    return output.emit(report, arguments)
