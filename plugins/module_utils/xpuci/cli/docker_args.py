"""`xpuci docker-args`."""

import argparse
import os
import shlex

from ..cycle import state
from ..errors import CannotTellError, Exit, UsageError, XpuciError
from ..findings import Check, Report
from ..hardware import container_access, cpu, pci
from ..smoke.target import MASK
from ..spec import config
from . import output, seats

FLAGS = Check("docker-args.flags", "The flags that give a container a runner's cards. They are in `facts.flags`.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    seats.add_argument(parser)
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    host = config.load()
    chosen = seats.chosen(host, arguments.runner)
    seat = chosen[0] if chosen else None
    if seat and len(chosen) > 1:
        raise UsageError(f"This host has several runners. Name one, as in `--runner {seat.name}`.")
    if host and seat and host.cards:
        _require_cards(host, seat)
    if host and not host.cards:
        # Without it, Docker forbids the memory-policy calls that numactl makes.
        flags = ["--cap-add=SYS_NICE", "--shm-size=8g"]
    elif container_access.DRI.is_dir():
        flags = _card_flags(seat)
    else:
        raise CannotTellError(
            f"There is no {container_access.DRI}, so no card can be passed on. `xpuci doctor` says why."
        )
    flags += container_access.cpu_flags(seat.numa_node if seat else None, cpu.numa_nodes())
    output.emit(Report([FLAGS.passed(shlex.join(flags))], {"flags": flags}), arguments, text=shlex.join(flags))
    return Exit.HEALTHY


def _require_cards(host: config.HostConfig, seat: config.Seat) -> None:
    """A mask holds numbers, and the number of a card that has gone passes to the next one."""
    host.require_cards(seat)
    present = {card.address for card in pci.find_cards()}
    if gone := [address for address in host.cards_of(seat) if address not in present]:
        raise XpuciError(f"Card {gone[0]} of {seat.name} is gone from the PCI bus. `xpuci doctor` says what to do.")


def _card_flags(seat: config.Seat | None) -> list[str]:
    mask = os.environ.get(MASK)
    if seat is None:
        return container_access.docker_flags(mask, os.environ)
    # A job that has lost its mask must not get its neighbours' cards.
    if os.environ.get(config.NAME_VARIABLE) == seat.name and (mask or seat.cards is None):
        return container_access.docker_flags(mask, os.environ)
    mask = state.read_record(seat.name).affinity_mask
    if seat.cards is not None and not mask:
        raise CannotTellError(f"{seat.name} has not passed a check, so its mask is not known. See `xpuci status`.")
    return container_access.docker_flags(mask, seat.environment)
