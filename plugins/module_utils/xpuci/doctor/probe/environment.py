"""The variables that decide which libraries and cards a job gets. No other variable is ever read."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..host_reader import Tree

VARIABLES = (
    "PATH",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "CONDA_PREFIX",
    "VIRTUAL_ENV",
    "SETVARS_COMPLETED",
    "ONEAPI_DEVICE_SELECTOR",
    "ZE_AFFINITY_MASK",
    "ZE_FLAT_DEVICE_HIERARCHY",
    "ZE_ENABLE_NULL_DRIVER",
    "OverrideGpuAddressSpace",
)
# Not a variable: the script that a shell's start-up file sources.
SOURCED = "source"

_NAMES = "|".join(VARIABLES)
_ENTRY = re.compile(f"(?:^|[\0\n])({_NAMES})=([^\0\n]*)")
_ASSIGNMENT = re.compile(rf"""^[ \t]*(?:export[ \t]+|Environment="?)?({_NAMES})=["']?([^\s"'#]*)""", re.MULTILINE)
_SOURCING = re.compile(r"""^[^#\n]*?(?<!\S)(?:source|\.)[ \t]+["']?([^\s"']*(?:setvars|-vars)\.sh)""", re.MULTILINE)
_SYSTEM_FILES = ("etc/environment", "etc/profile", "etc/bash.bashrc", "etc/profile.d/*.sh")
_PERSONAL_FILES = (
    "home/*/.profile",
    "home/*/.bashrc",
    "root/.bashrc",
    "home/*/actions-runner/.env",
    "opt/actions-runner/.env",
    "etc/systemd/system/actions.runner.*.service.d/*.conf",
)


@dataclass(frozen=True)
class Environment:
    # Such as `runner gpu-0` or `/etc/environment`.
    source: str
    variables: Mapping[str, str]
    # False for a start-up file when the real environment is known too: it matters only to login shells.
    in_force: bool = True

    def paths(self, name: str) -> list[str]:
        return [path.rstrip("/") for path in re.split("[: ]", self.variables.get(name, "")) if path.startswith("/")]

    @property
    def python_prefixes(self) -> list[str]:
        """Where a wheel's or conda's libraries may be."""
        on_path = [path.removesuffix("/bin") for path in self.paths("PATH") if re.search("(?:env|conda.?)/bin$", path)]
        return list(dict.fromkeys([*self.paths("VIRTUAL_ENV"), *self.paths("CONDA_PREFIX"), *on_path]))

    def quote(self, *names: str) -> str:
        return "\n".join(f"{self.source}: {name}={self.variables[name]}" for name in names if name in self.variables)


def relevant(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if name in VARIABLES}


def of_process(tree: Tree, pid: str, source: str) -> Environment | None:
    text = tree.text(f"proc/{pid}/environ", lambda whole: "\n".join(map("=".join, _ENTRY.findall(whole))), needed=False)
    return None if text is None else Environment(source, dict(_ENTRY.findall(text)))


def of_start_up_files(tree: Tree, *, whole: bool, in_force: bool) -> list[Environment]:
    """Read assignments without running anything. What a login would get from all the files is one environment."""
    variables: dict[str, str] = {}
    sources, seen = [], False
    for path in (
        path for pattern in _SYSTEM_FILES + (() if whole else _PERSONAL_FILES) for path in _glob(tree, pattern)
    ):
        # A login skips a file that its user may not read.
        text = tree.text(path, _settings_only, needed=False)
        seen = seen or text is not None
        if text:
            sources.append(f"/{path}")
        for name, value in _ASSIGNMENT.findall(text or ""):
            variables[name] = re.sub(r"\$\{?(\w+)\}?", lambda match: variables.get(match[1], ""), value)[:4096]
        variables.update((SOURCED, script) for script in _SOURCING.findall(text or ""))
    # What a command would print is not known.
    variables = {
        name: value for name, value in variables.items() if not (name.startswith("ZE_") and set("$`") & set(value))
    }
    return [Environment(", ".join(sources) or "start-up files", variables, in_force)] if seen else []


def _settings_only(text: str) -> str:
    text = "\n".join(line[:4096] for line in text.split("\n"))
    assignments = [f"{name}={value}" for name, value in _ASSIGNMENT.findall(text)]
    return "\n".join(assignments + [f"source {script}" for script in _SOURCING.findall(text)])


def _glob(tree: Tree, pattern: str) -> list[str]:
    paths = [""]
    for part in pattern.split("/"):
        paths = [f"{path}/{name}".lstrip("/") for path in paths for name in tree.peek(path, part)]
    return paths
