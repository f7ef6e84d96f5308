"""A host's variables, or the keys of one of them, each of the type that its argument spec declares."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ...module_utils.xpuci.errors import UsageError
from . import options, spelling, values
from .options import OPTIONS, Option
from .unquoted import Unquoted

# It gets the text and what a message calls it.
Convert = Callable[[str, str], str]


class Variables:
    """A bad value is noted and left out, so that one reading finds every problem.

    Whatever judges several values together asks `are_sound` first, so that it does not complain of a stand-in.
    """

    def __init__(
        self,
        given: Mapping[Any, object],
        declared: Mapping[str, Option] = OPTIONS,
        within: str = "",
        problems: list[str] | None = None,
    ) -> None:
        self.problems = [] if problems is None else problems
        self._declared, self._within = declared, within
        self._values: dict[str, Any] = {}
        self._unsound: set[str] = set()
        for typed, value in given.items():
            key = str(typed).strip().lower()
            if key not in declared:
                self._note_unknown(key)
            elif not options.is_empty(value) and not self._is_default(key, value):
                self._check(key, value)
        for key, option in declared.items():
            if option.get("required") and key not in self._values and self.are_sound(key):
                self.note(key, f"{self.name(key)} is not set. {option['description']} Give it.")

    def __getitem__(self, key: str) -> Any:
        return self._values.get(key, self._declared[key].get("default"))

    def name(self, key: str) -> str:
        return f"`{key}` in {self._within}" if self._within else key

    def is_set(self, key: str) -> bool:
        return key in self._values or key in self._unsound

    def are_sound(self, *keys: str) -> bool:
        return self._unsound.isdisjoint(keys)

    def note(self, key: str, problem: str) -> None:
        self._unsound.add(key)
        is_named = self.name(key) in problem
        self.problems.append(problem if is_named else f"{self.name(key)}: {problem}")

    @contextmanager
    def noting(self, key: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self.note(key, str(error))

    def text(self, key: str, convert: Convert) -> str:
        """Empty if it is not set, or bad."""
        with self.noting(key):
            return convert(self[key], self.name(key)) if self[key] and self.are_sound(key) else ""
        return ""

    def each(self, key: str, convert: Convert, as_words: bool = False) -> tuple[str, ...]:
        """The sound entries of a list, each once."""
        converted = []
        for entry in values.words(self[key]) if as_words else self[key] or ():
            with self.noting(key):
                converted.append(convert(entry, f"An entry of {self.name(key)}"))
        return tuple(dict.fromkeys(converted))

    def keys_of(self, key: str) -> Variables:
        return Variables(self[key], self._declared[key]["options"], self.name(key), self.problems)

    def entries_of(self, key: str, at_most: int) -> list[Variables]:
        if len(self[key]) > at_most:
            self.note(key, f"{self.name(key)} has {len(self[key])} entries. List at most {at_most}.")
            return []
        return [
            Variables(entry, self._declared[key]["options"], f"entry {position} of {self.name(key)}", self.problems)
            for position, entry in enumerate(self[key], 1)
        ]

    def _is_default(self, key: str, value: object) -> bool:
        """Most variables come from the roles' defaults, which need no check."""
        default = self._declared[key].get("default")
        bare = value.value if isinstance(value, Unquoted) and value.is_intact else value
        return bare == default and type(bare) is type(default)

    def _check(self, key: str, value: object) -> None:
        option, name = self._declared[key], self.name(key)
        with self.noting(key):
            if option["type"] != "list":
                self._values[key] = options.checked(value, option, key, name)
                return
            listed = options.entries(value, option, name)
            self._values[key] = []
            for entry in listed:
                with self.noting(key):
                    self._values[key].append(options.checked(entry, option, key, f"An entry of {name}"))

    def _note_unknown(self, key: str) -> None:
        # The key that was meant is then not missed as well.
        self._unsound.update(spelling.nearest(key, self._declared))
        self.problems.append(
            f"In {self._within or 'the variables'}, {key!r:.80} is not one of {', '.join(self._declared)}."
            f"{spelling.suggestion(key, self._declared)}"
        )
