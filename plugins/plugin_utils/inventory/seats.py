"""Shares a host's cards and NUMA nodes out among its runners."""

from collections.abc import Collection, Mapping, Sequence

from ...module_utils.xpuci.spec.config import Seat
from .runners import RunnerSettings


def overlaps(runners: Sequence[RunnerSettings], uses_gpus: bool) -> list[str]:
    """The conflicts that can be seen without the host."""
    problems = []
    for position, runner in enumerate(runners):
        if runner.cards is not None and not uses_gpus:
            problems.append(f"{runner.name} asks for cards on a host with no GPU stack. Use numa_node instead.")
        if len(runners) > 1 and uses_gpus and runner.cards is None and runner.numa_node is None:
            problems.append(f"{runner.name} would get every card, also the other runners'. Give it `cards`.")
        for other in runners[:position]:
            for address in sorted(set(runner.addresses) & set(other.addresses)):
                problems.append(f"{other.name} and {runner.name} both have card {address}. Give it to one of them.")
            if runner.cards is None and other.cards is None and _share_a_node(runner, other):
                problems.append(f"{other.name} and {runner.name} overlap. Give each a numa_node of its own.")
    return problems


def assign(
    runners: Sequence[RunnerSettings],
    cards: Mapping[str, int | None],
    numa_nodes: Collection[int],
    before: Sequence[Seat],
) -> tuple[list[Seat], list[str]]:
    """`cards` maps each address to its NUMA node. A runner that asks for a count keeps the cards that it had."""
    problems: list[str] = []
    owners: dict[str, str] = {}
    for runner in runners:
        if runner.numa_node is not None and runner.numa_node not in numa_nodes:
            known = ", ".join(map(str, numa_nodes)) or "none"
            problems.append(f"{runner.name} asks for NUMA node {runner.numa_node}. The host's nodes: {known}.")
        for address in _named_cards(runner, cards):
            if address not in cards:
                known = ", ".join(cards) or "none"
                problems.append(f"{runner.name} asks for card {address}. The host's cards: {known}.")
            elif owners.setdefault(address, runner.name) != runner.name:
                problems.append(
                    f"{owners[address]} and {runner.name} both have card {address}. Give it to one of them."
                )

    counts = [(runner, runner.cards) for runner in runners if isinstance(runner.cards, int)]
    had = {seat.name: seat.cards or () for seat in before}

    def take(runner: RunnerSettings, count: int, offered: Sequence[str]) -> None:
        for address in offered:
            if address in cards and list(owners.values()).count(runner.name) < count:
                owners.setdefault(address, runner.name)

    for runner, count in counts:
        take(runner, count, had.get(runner.name, ()))
    for runner, count in counts:
        take(runner, count, [address for address, node in cards.items() if node == runner.numa_node])
    for runner, count in counts:
        take(runner, count, list(cards))

    seats = []
    for runner in runners:
        own = tuple(sorted(address for address, owner in owners.items() if owner == runner.name))
        if isinstance(runner.cards, int) and len(own) < runner.cards:
            problems.append(
                f"{runner.name} asks for {runner.cards} cards, and {len(own)} of {len(cards)} are left for it."
            )
        elif cards and runner.cards is None and runner.numa_node is not None and not _named_cards(runner, cards):
            problems.append(f"{runner.name} is on NUMA node {runner.numa_node}, which has no card. Give it `cards`.")
        takes_the_host = runner.cards is None and (runner.numa_node is None or not cards)
        share = None if takes_the_host else own
        seats.append(Seat(runner.name, runner.account.name, share, runner.numa_node, dict(runner.environment)))
    return seats, problems


def _named_cards(runner: RunnerSettings, cards: Mapping[str, int | None]) -> list[str]:
    if runner.cards is None and runner.numa_node is not None:
        return [address for address, node in cards.items() if node == runner.numa_node]
    return list(runner.addresses)


def _share_a_node(first: RunnerSettings, second: RunnerSettings) -> bool:
    """Runners that are all left to the scheduler may share the CPU."""
    nodes = {first.numa_node, second.numa_node}
    return nodes != {None} and (len(nodes) == 1 or None in nodes)
