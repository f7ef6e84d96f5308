"""The sum in programs/answer.h, worked out again, so that no program is believed on its own word."""

import functools
import os

_DIGEST_COUNT = 256
_MASK = 0xFFFFFFFF


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4), "little")


@functools.cache
def digest(seed: int) -> int:
    total = 0
    for index in range(_DIGEST_COUNT):
        given = _scramble((seed + index) & _MASK)
        total = (total * 31 + (_scramble(given) ^ ((given & 1023) * 3 + 1))) & _MASK
    return total


def _scramble(number: int) -> int:
    for _ in range(2):
        number = ((number ^ (number >> 16)) * 0x45D9F3B) & _MASK
    return number ^ (number >> 16)
