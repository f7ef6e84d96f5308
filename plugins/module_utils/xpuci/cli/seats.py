"""Which of a host's runners a command is about."""

import argparse
import os
import pwd

from ..errors import UsageError
from ..spec.config import NAME_VARIABLE, HostConfig, Seat


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runner", metavar="NAME", help="one runner (default: a job's own, or else all)")


def chosen(host: HostConfig | None, name: str | None) -> list[Seat]:
    if host is None:
        if name:
            raise UsageError("This host has no runners, because site.yml has not set it up. Leave out --runner.")
        return []
    if name := name or os.environ.get(NAME_VARIABLE):
        return [host.seat(name)]
    caller = pwd.getpwuid(os.geteuid()).pw_name
    return [seat for seat in host.seats if seat.user == caller] or list(host.seats)


def card_count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > 64:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of cards from 0 to 64")
    return int(text)


def seconds(text: str) -> float:
    if not text.strip().replace(".", "", 1).isdecimal() or float(text) > 7 * 86400:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds, up to a week")
    return float(text)
