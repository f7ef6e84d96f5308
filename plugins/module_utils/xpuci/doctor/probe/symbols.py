"""What a shared library needs and offers, read from the file and never by loading it."""

from __future__ import annotations

import contextlib
import mmap
import re
import struct
from dataclasses import dataclass

from ...hardware.files import open_regular
from ..host_reader import Tree

# A bundle holds this summary in place of the library.
_SUMMARY = "symbols:"
_DYNAMIC_SYMBOLS = 11
_FUNCTION = re.compile(rb"ze[a-z]?[A-Z]\w{1,100}(?=\0)")


@dataclass(frozen=True)
class Symbols:
    # Level Zero functions.
    needs: frozenset[str]
    offers: frozenset[str]
    # The N of the newest GLIBCXX_3.4.N that it names, or 0.
    glibcxx: int


def read(tree: Tree, path: str) -> Symbols | None:
    """Return None for a file that is neither a library nor a summary of one."""
    with (
        contextlib.suppress(OSError, ValueError, IndexError, OverflowError, struct.error),
        open_regular(tree.locate(path)) as stream,
        mmap.mmap(stream.fileno(), 0, prot=mmap.PROT_READ) as image,
    ):
        if image[:5] == b"\x7fELF\x02":
            summary = " ".join([_SUMMARY, *_summarise(image)])
        elif image[: len(_SUMMARY)] == _SUMMARY.encode():
            summary = image[: 1 << 20].decode(errors="replace")
        else:
            return None
        tree.remember(path, summary)
        needs, offers = (frozenset(re.findall(rf" {mark}(ze\w+)", summary)) for mark in ("-", r"\+"))
        return Symbols(needs, offers, max(map(int, re.findall(r"GLIBCXX_3\.4\.([0-9]{1,3})", summary)), default=0))
    return None


def _summarise(image: mmap.mmap) -> list[str]:
    (table,), (entry_size, count) = struct.unpack_from("<Q", image, 0x28), struct.unpack_from("<HH", image, 0x3A)
    # (type, offset, size, link) of each section.
    sections = [struct.unpack_from("<4xI16xQQI", image, table + index * entry_size) for index in range(count)]
    _, offset, size, link = next((section for section in sections if section[0] == _DYNAMIC_SYMBOLS), (0, 0, 0, count))
    names = image[sections[link][1] : sections[link][1] + sections[link][2]]
    words = {version.decode() for version in re.findall(rb"GLIBCXX_3\.4\.[0-9]+", names)}
    for name, info, section in struct.iter_unpack("<IBxH16x", image[offset : offset + size]):
        # A weak reference may stay unresolved.
        if (function := _FUNCTION.match(names, name)) and (section or info >> 4 == 1):
            words.add(f"{'+' if section else '-'}{function[0].decode()}")
    return sorted(words)
