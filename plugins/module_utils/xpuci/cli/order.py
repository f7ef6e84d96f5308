"""`xpuci order`: does what the module on_host does, and starts sooner, because the tool is compiled already."""

import argparse
import json
import sys

from ..spec import orders
from ..steps import serving


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = [kind.__name__ for kind in orders.Order.__subclasses__()]
    parser.add_argument("name", choices=names, metavar="NAME", help="its fields come on standard input")


def run(arguments: argparse.Namespace) -> int:
    # The result says whether the order failed. It has a line of its own, whatever the order has printed.
    print(f"\n{json.dumps(serving.serve(arguments.name, sys.stdin.read(), check_mode=False))}")
    return 0
