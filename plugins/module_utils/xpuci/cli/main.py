"""Parses the command line and turns errors into exit statuses."""

import argparse
import importlib
import json
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import CannotTellError, XpuciError
from ..findings import Check, Report

ERROR = Check("xpuci.error", "The command could not do its work. The summary says why.")

COMMANDS = {
    "smoke": "run kernels on the hardware and check the answers",
    "doctor": "look for set-up faults without loading the hardware",
    "bundle": "capture what the doctor reads, without secrets",
    "status": "show each runner's state",
    "drain": "let running jobs finish and take no new ones",
    "resume": "lift a drain",
    "docker-args": "print the flags that give a container a runner's cards",
    "cycle": "the steps of the job cycle; systemd and the runner call these",
    "order": "carry out one order of a playbook; Ansible calls this",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = build_parser(only=words[:1]).parse_args(words)
    try:
        return int(arguments.run(arguments))
    except XpuciError as error:
        return _report(error, arguments)
    except OSError as error:
        return _report(CannotTellError(str(error)), arguments)
    except KeyboardInterrupt:
        return 130


def build_parser(only: Sequence[str] = tuple(COMMANDS)) -> argparse.ArgumentParser:
    """Load the code of just the commands in `only`, because the tool starts before every job."""
    parser = argparse.ArgumentParser(
        prog="xpuci",
        description="Checks Intel GPUs and Xeons, and controls the runners on this host.",
        epilog="Exit status: 0 healthy, 1 unhealthy, 2 misuse, 3 could not tell.",
    )
    parser.add_argument("--version", action="version", version=f"xpuci {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in only:
            module = importlib.import_module(f".{name.replace('-', '_')}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _report(error: XpuciError, arguments: argparse.Namespace) -> int:
    print(f"xpuci: {error}", file=sys.stderr)
    if getattr(arguments, "json", False):
        unhealthy = error.exit_status == XpuciError.exit_status
        finding = ERROR.failed(str(error), remedy="") if unhealthy else ERROR.skipped(str(error))
        print(json.dumps(Report([finding]).to_json()))
    return error.exit_status
