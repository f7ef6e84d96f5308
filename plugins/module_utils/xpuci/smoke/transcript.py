"""What a check program said, and how it ended."""

from __future__ import annotations

import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import process
from . import answer, trouble

_CODES = {
    "0x70000001": "the device was lost",
    "0x70000002": "the host is out of memory",
    "0x70000003": "the card is out of memory, or refused a copy from another",
    "0x70000004": "the driver could not compile the kernel",
    "0x70000006": "the device needs a reset",
    "0x70010000": "permission was denied",
    "0x70020000": "a library that the driver needs is missing",
    "0x78000001": "Level Zero found no usable driver or card",
    "0x78000002": "the loader or the driver is too old",
    "0x78000003": "the loader or the driver lacks a feature",
}
_NO_ROOM = "0x70000003"
_LOST = ("0x70000001", "0x70000006")
_EVENT = re.compile(r"^@([a-z]+)((?: [a-z]+=\S+)*)$", re.MULTILINE)


@dataclass(frozen=True)
class Transcript:
    outcome: process.Result
    seed: int
    timeout: float

    @classmethod
    def of(
        cls, argv: Sequence[str | Path], seed: int, timeout: float, environment: dict[str, str], user: str | None
    ) -> Transcript:
        """Raises TroubleError if the program failed for a reason that lies with the host."""
        transcript = cls(process.run(argv, timeout=timeout, env=environment, user=user, cwd=Path("/")), seed, timeout)
        if transcript.mishap and not transcript.convicts_a_card:
            trouble.rule_out(transcript.outcome, environment, user)
        return transcript

    @property
    def convicts_a_card(self) -> bool:
        """Whether it shows something that no shortage on the host can cause."""
        results = [event for kind in ("answer", "copy", "memory", "tiles") for event in self.events(kind)]
        is_lost = any(error.get("code") in _LOST for error in self.events("error"))
        return is_lost or self.outcome.unkillable or any(result.get("wrong") != "0" for result in results)

    @property
    def found_no_room(self) -> bool:
        return any(error.get("code") == _NO_ROOM for error in self.events("error"))

    def events(self, kind: str, card: str | None = None) -> list[dict[str, str]]:
        found = (
            dict(word.split("=", 1) for word in words.split())
            for name, words in _EVENT.findall(self.outcome.stdout)
            if name == kind
        )
        return [fields for fields in found if card in (None, fields.get("card"))]

    @property
    def devices(self) -> list[str]:
        return [event.get("card", "") for event in self.events("device")]

    def tiles(self, card: str) -> int:
        """However the driver splits the card into devices."""
        return sum(int(event.get("tiles", 1)) for event in self.events("device", card))

    @property
    def last_card(self) -> str | None:
        """The card that the program was working on when it ended."""
        return next((event.get("card") for event in reversed(self.events("turn"))), None)

    @property
    def evidence(self) -> str:
        return "\n".join([*self.outcome.stdout.splitlines()[-3:], *self.outcome.stderr.splitlines()[-6:]])[-2000:]

    @property
    def mishap(self) -> str | None:
        """Why the program did not reach its end, to follow `it`."""
        code = self.outcome.returncode
        if code is None:
            return f"hung: no answer in {self.timeout:g} s" + (
                ", and cannot be killed" if self.outcome.unkillable else ""
            )
        if code < 0:
            return f"crashed: {signal.strsignal(-code) if -code in signal.valid_signals() else -code}"
        for error in self.events("error"):
            meaning = _CODES.get(error.get("code", ""), "the driver gave an error")
            return f"failed: {meaning} ({error.get('call')} returned {error.get('code')})"
        if code or not self.events("done"):
            last_words = self.outcome.stderr.strip().splitlines()[-1:]
            return f"failed: {last_words[0][:300] if last_words else f'it stopped early, with status {code}'}"
        return None

    def fault(self, card: str) -> str | None:
        """Say what is wrong with a card. A right answer is due for each time that it is listed, and at least one."""
        answers, devices = self.events("answer", card), max(self.devices.count(card), 1)
        for given in answers:
            if given.get("wrong") != "0" or given.get("digest") != str(answer.digest(self.seed)):
                return f"computed wrong answers ({given.get('wrong')} of {given.get('of')})"
        if self.mishap:
            return self.mishap
        if len(answers) != devices:
            return f"ran on {len(answers)} of {devices} devices" if answers else "did not find the device"
        return None
