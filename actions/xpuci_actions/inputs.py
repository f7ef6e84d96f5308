"""An action's inputs. They arrive as one JSON object in the environment, so no text is pasted into a script."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from plugins.module_utils.xpuci.errors import UsageError


@dataclass(frozen=True)
class Inputs:
    values: Mapping[str, str]

    @classmethod
    def from_environment(cls) -> Inputs:
        return cls(json.loads(os.environ["INPUTS"]))

    def optional(self, name: str) -> str:
        return self.values.get(name, "").replace("\r\n", "\n").strip()

    def required(self, name: str) -> str:
        if not (value := self.optional(name)):
            raise UsageError(f"The input `{name}` is empty. If it is another job's output, check that the job ran.")
        return value

    def choice(self, name: str, *choices: str) -> str:
        value = self.optional(name).lower()
        if value not in choices:
            raise UsageError(f"The input `{name}` is {value!r}. Use one of: {', '.join(choices)}.")
        return value

    def flag(self, name: str) -> bool:
        return self.choice(name, "true", "false") == "true"

    def number(self, name: str, minimum: int = 0) -> int:
        value = self.optional(name)
        if not re.fullmatch("[0-9]{1,6}", value) or int(value) < minimum:
            raise UsageError(f"The input `{name}` is {value!r}. Use a whole number from {minimum} to 999999.")
        return int(value)

    def words(self, name: str) -> list[str]:
        """Accept `a, b`, `a b`, one word a line, or a JSON list."""
        return list(dict.fromkeys(re.findall(r"""[^\s,\[\]"']+""", self.optional(name))))

    def arguments(self, name: str) -> list[str]:
        """Split as a shell would, but expand nothing."""
        try:
            return shlex.split(self.optional(name).replace("\\\n", " "))
        except ValueError as error:
            raise UsageError(f"The input `{name}` cannot be split into arguments: {error}.") from error

    def variables(self, name: str) -> dict[str, str]:
        """Read one NAME=value a line. The value is taken as it stands, quotes included."""
        variables = {}
        for line in filter(None, map(str.strip, self.optional(name).split("\n"))):
            if not (match := re.fullmatch(r"([A-Za-z_][A-Za-z0-9_]*)\s*=\s*(.*)", line)):
                raise UsageError(f"The input `{name}` has the line {line!r}. Write one NAME=value a line.")
            variables[match[1]] = match[2]
        return variables

    def commit(self, name: str) -> str:
        value = self.required(name).lower()
        if not re.fullmatch("[0-9a-f]{40}", value):
            raise UsageError(f"The input `{name}` is {value!r}. Use a full commit hash: a branch or a tag can move.")
        return value

    def image(self, name: str, *, pinned: bool) -> str:
        value = self.required(name)
        if not re.fullmatch(r"[A-Za-z0-9][\w.:/@-]*", value, re.ASCII):
            raise UsageError(f"The input `{name}` is {value!r}, which is not the name of an image.")
        if pinned and not is_pinned(value):
            raise UsageError(f"The image {value} can change under the same name. Pin it: {value}@sha256:<digest>.")
        return value


def is_pinned(image: str) -> bool:
    """True for a name with a digest, and for the id of a local image."""
    return re.fullmatch("(.+@)?sha256:[0-9a-f]{64}", image) is not None
