"""The checks on cards. Each card works in a process of its own, so that one's hang or crash spares the others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..findings import Check, Finding
from ..hardware import container_access, occupants
from ..hardware.pci import Card
from ..spec import checks
from ..spec.checks import HARDWARE_REMEDY
from . import answer, blame, numbering, toolchain, trouble
from .target import MASK, Target
from .transcript import Transcript

_MEMORY_TIME_FACTOR = 10
# The program asks for 7/8 in whole blocks. It gets less than this only if it had to leave some of those out.
_WHOLE_MEMORY_TEST = 0.8
_OCCUPIED_REMEDY = "Stop the other programs that use the card, or wait until they end."
_PEER_REMEDY = (
    "Put the cards behind one PCIe switch with ACS redirect off, or on a server's host bridge, or give each runner "
    "a single card. If no job copies between cards, add smoke.peer-copy to smoke_waived_checks."
)
_TOGETHER_REMEDY = (
    f"Run `sudo xpuci smoke`, which names another runner's card if that is the cause, and check {MASK} if you set it. "
    "Otherwise the compute runtime is at fault: choose another level_zero_version."
)


@dataclass
class CardChecks:
    target: Target
    tools: toolchain.Toolchain
    # Those that have passed every check so far.
    cards: list[Card]
    environment: dict[str, str]
    samples: list[dict[str, str]] = field(default_factory=list)
    # Set once the cards have failed in one process, since no further check could then work.
    blocked: bool = False

    def choose_mask(self, present: Sequence[Card]) -> Iterator[Finding]:
        """Ask the driver for its numbering, which shifts when another runner's card drops out."""
        listings = []

        def list_under(mask: str) -> Transcript:
            listings.append(replace(self, environment=self.environment | {MASK: mask}).level_zero("list", []))
            return listings[-1]

        most = numbering.upper_bound(present, len(list(container_access.DRI.glob("renderD*"))))
        numbers = numbering.find(self.target.cards, numbering.likely(present, self.environment), most, list_under)
        # An empty mask would mean every card.
        if numbers:
            self.environment[MASK] = numbering.mask(numbers)
        for card in [card for card in self.cards if card.address not in numbers.values()]:
            alone = self._hiding_all_but(card).level_zero("kernel", [card])
            if fault := _kernel_fault(card, alone):
                yield self._fail(checks.KERNEL, card, f"the Level Zero kernel {fault}", alone)
            else:
                self.cards.remove(card)
                yield self._works_only_alone(f"Level Zero {listings[0].mishap or 'did not find it'}", listings[0])

    def kernels(self) -> Iterator[Finding]:
        runs = self._on_each(lambda card: self.level_zero("kernel", [card]))
        cards, shared = list(self.cards), runs[0][1]
        strangers = self.target.strangers(address for _, run in runs for address in run.devices)
        if all(_may_be_anothers_fault(run, len(runs)) for _, run in runs):
            self.blocked = True
            runs = self._on_each(lambda card: self._hiding_all_but(card).level_zero("kernel", [card]))
        for card, transcript in runs:
            yield self._judge(checks.KERNEL, card, "the Level Zero kernel", _kernel_fault(card, transcript), transcript)
        if self.blocked and self.cards == cards:
            yield self._works_only_alone(f"the Level Zero kernel {shared.mishap}", shared)
        if strangers:
            yield checks.COUNT.failed(
                f"The runner's mask also shows {', '.join(strangers)}, which is not its own.",
                evidence=f"{MASK}={self.environment.get(MASK)}",
                remedy=f"Leave {MASK} as xpuci sets it.",
            )

    def sycl(self) -> Iterator[Finding]:
        """All cards at once. Only if that fails is each tried alone, to tell a bad card from a bad combination."""
        self.tools.build(toolchain.SYCL)
        cards, together = list(self.cards), self._sycl(self.cards)
        faults = [fault for card in cards if (fault := together.fault(card.address))]
        runs = [(card, together) for card in cards]
        if faults and len(cards) > 1:
            runs = self._on_each(lambda card: self._hiding_all_but(card)._sycl([card]))
        for card, transcript in runs:
            yield self._judge(checks.SYCL, card, "the SYCL kernel", transcript.fault(card.address), transcript)
        if len(cards) > 1 and self.cards == cards:
            if faults:
                yield self._works_only_alone(f"the SYCL kernel {faults[0]}", together)
            else:
                yield checks.TOGETHER.passed(f"All {len(cards)} cards work in one process.")

    def peers(self) -> Iterator[Finding]:
        transcript = self.level_zero("peers", self.cards, time_factor=len(self.cards) - 1)
        if transcript.mishap:
            summary = f"Copying between cards {transcript.mishap}."
            yield checks.PEER.failed(
                summary, device=transcript.last_card, evidence=transcript.evidence, remedy=_PEER_REMEDY
            )
            return
        yield from judge_copies(self.cards, transcript)

    def memory(self) -> Iterator[Finding]:
        """A card that others use is spared: the driver would push their data out, or refuse them more."""
        free, left_out = self._unoccupied(checks.MEMORY, "memory was not tested")
        yield from left_out
        runs = trouble.at_once(lambda card: self.level_zero("memory", [card], _MEMORY_TIME_FACTOR), free)
        for card, transcript in zip(free, runs, strict=True):
            tiles = transcript.events("memory", card.address)
            wrong, tested, total = (sum(int(tile[key]) for tile in tiles) for key in ("wrong", "tested", "of"))
            if transcript.mishap or wrong or not tiles:
                fault = transcript.mishap or (f"found {wrong} bad reads" if wrong else "did not find the device")
                yield self._fail(checks.MEMORY, card, f"the memory test {fault}", transcript)
            elif tested < total * _WHOLE_MEMORY_TEST:
                summary = f"Only {tested} of {total} MiB could be tested."
                yield checks.MEMORY.warned(summary, device=card.address, remedy=_OCCUPIED_REMEDY)
            else:
                yield checks.MEMORY.passed(f"{tested} of {total} MiB hold both patterns.", device=card.address)

    def speed(self) -> Iterator[Finding]:
        """One card at a time: they share the host's memory and links."""
        free, left_out = self._unoccupied(checks.SPEED, "speed was not measured")
        yield from left_out
        runs = [("speed", [card]) for card in free]
        if len(self.cards) > 1 and not left_out and not self.target.waives(checks.PEER):
            runs.append(("peer-speed", self.cards))
        for task, cards in runs:
            transcript = self.level_zero(task, cards)
            self.samples += transcript.events("sample")
            if transcript.mishap:
                yield checks.SPEED.failed(
                    f"Measuring the speed {transcript.mishap}.",
                    device=transcript.last_card,
                    evidence=transcript.evidence,
                    remedy=HARDWARE_REMEDY,
                )

    def level_zero(self, task: str, cards: Sequence[Card], time_factor: int = 1) -> Transcript:
        program, seed = self.tools.build(toolchain.LEVEL_ZERO), answer.fresh_seed()
        timeout = self.target.timeout * time_factor
        argv = level_zero_command(program, seed, task, cards)
        transcript = Transcript.of(argv, seed, timeout, self.environment, self.target.user)
        if transcript.found_no_room and not transcript.convicts_a_card:
            for card in cards:
                if occupant := occupants.largest(card):
                    raise trouble.cannot_run(f"card {card} is full, and {occupant}", _OCCUPIED_REMEDY)
        return transcript

    def _unoccupied(self, check: Check, omission: str) -> tuple[list[Card], list[Finding]]:
        """Return the cards on which no other program keeps its data, and a warning for each of the others."""
        free, warnings = [], []
        for card in self.cards:
            if occupant := occupants.largest(card):
                summary = f"Card {card}: its {omission}, because {occupant}."
                warnings.append(check.warned(summary, device=card.address, remedy=_OCCUPIED_REMEDY))
            else:
                free.append(card)
        return free, warnings

    def _hiding_all_but(self, card: Card) -> CardChecks:
        return replace(self, environment=numbering.hiding_all_but(card, self.environment))

    def _sycl(self, cards: Sequence[Card]) -> Transcript:
        seed = answer.fresh_seed()
        argv = [str(self.tools.build(toolchain.SYCL)), str(seed), "kernel", *(card.address for card in cards)]
        environment = self.tools.runtime({"ONEAPI_DEVICE_SELECTOR": "level_zero:gpu", **self.environment})
        return Transcript.of(argv, seed, self.target.timeout, environment, self.target.user)

    def _on_each(self, work: Callable[[Card], Transcript]) -> list[tuple[Card, Transcript]]:
        return list(zip(self.cards, trouble.at_once(work, self.cards), strict=True))

    def _judge(self, check: Check, card: Card, what: str, fault: str | None, transcript: Transcript) -> Finding:
        if fault:
            return self._fail(check, card, f"{what} {fault}", transcript)
        return check.passed(f"{card.model.name}: {what} computed the right answers.", device=card.address)

    def _fail(self, check: Check, card: Card, what: str, transcript: Transcript) -> Finding:
        self.cards.remove(card)
        unloadable = None if transcript.devices else blame.unloadable_driver(self.environment, self.target.user)
        return blame.failure(check, card, what, transcript, unloadable=unloadable)

    def _works_only_alone(self, what: str, transcript: Transcript) -> Finding:
        self.blocked = True
        return checks.TOGETHER.failed(
            f"Each of the cards works when all others are hidden, but as a job sees the host, {what}.",
            evidence=transcript.evidence,
            remedy=_TOGETHER_REMEDY,
        )


def level_zero_command(program: Path, seed: int, task: str, cards: Sequence[Card]) -> list[str]:
    return [str(program), str(program.with_name("kernels.spv")), str(seed), task, *(card.address for card in cards)]


def judge_copies(cards: Sequence[Card], transcript: Transcript) -> Iterator[Finding]:
    bad = [{copy["card"], copy["to"]} for copy in transcript.events("copy") if copy["wrong"] != "0"]
    # A card that is an end of every bad copy is the one to blame.
    blamed = set.intersection(*bad) or set.union(*bad) if bad else set()
    for card in cards:
        copies, apart = transcript.events("copy", card.address), transcript.events("apart", card.address)
        if card.address in blamed:
            partners = sorted(set.union(*(pair for pair in bad if card.address in pair)) - {card.address})
            summary = f"Card {card}: copies between it and {', '.join(partners)} arrive corrupt."
            yield checks.PEER.failed(summary, device=card.address, remedy=_PEER_REMEDY)
        elif any(card.address in pair for pair in bad):
            yield checks.PEER.skipped("Only its copies with a card that failed are corrupt.", device=card.address)
        elif copies:
            yield checks.PEER.passed("Its copies to the cards that it can reach arrive whole.", device=card.address)
        elif apart:
            yield checks.PEER.skipped("The driver offers it no direct access to another card.", device=card.address)
        else:
            summary = f"Card {card}: the copy program did not find the device."
            yield checks.PEER.failed(summary, device=card.address, remedy=HARDWARE_REMEDY)


def _kernel_fault(card: Card, transcript: Transcript) -> str | None:
    if fault := transcript.fault(card.address):
        return fault
    if {event.get("id") for event in transcript.events("device", card.address)} != {str(card.device_id)}:
        return "ran on a device that is not this card"
    if (tiles := transcript.tiles(card.address)) < card.model.tiles:
        return f"found {tiles} of the card's {card.model.tiles} tiles"
    return None


def _may_be_anothers_fault(run: Transcript, cards: int) -> bool:
    """The driver starts every card that it can see, and some runtimes fail later merely for seeing several."""
    if not run.mishap:
        return False
    return run.last_card is None or (cards > 1 and not run.outcome.timed_out)
