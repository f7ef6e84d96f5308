"""`xpuci status`."""

import argparse

from ..cycle import status
from ..spec import config
from . import output, seats


def add_arguments(parser: argparse.ArgumentParser) -> None:
    seats.add_argument(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    names = [seat.name for seat in seats.chosen(config.load(), arguments.runner)]
    return output.emit(status.read(names), arguments)
