"""Writes the modules' documented options from the roles: `.venv/bin/python scripts/task_options.py`.

A module's options are the variables that its tasks name, as roles/*/meta/argument_specs.yml declares them.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[1]
FRAGMENTS = ROOT / "plugins/doc_fragments/options.py"
PREFIX = "xpuci.runners."
HEADER = '''\
"""Generated from roles/*/tasks and roles/*/meta/argument_specs.yml by scripts/task_options.py. Edit those."""


class ModuleDocFragment:
'''
_ONE_VARIABLE = re.compile(r"\{\{ (\w+)(?: \| default\(omit\))? \}\}")


def declared() -> dict[str, Any]:
    specs = [yaml.safe_load(path.read_bytes()) for path in ROOT.glob("roles/*/meta/argument_specs.yml")]
    return {name: it for spec in specs for name, it in spec["argument_specs"]["main"].get("options", {}).items()}


def calls() -> Iterator[tuple[str, dict[str, object]]]:
    """The module and the arguments of each task that names one of ours."""
    for path in sorted([*ROOT.glob("roles/*/tasks/*.yml"), *ROOT.glob("playbooks/**/*.yml")]):
        for task in _tasks(yaml.safe_load(path.read_bytes())):
            for key, arguments in task.items():
                if key.startswith(PREFIX):
                    yield key.removeprefix(PREFIX), arguments or {}


def variables(arguments: Mapping[str, object], known: Mapping[str, object]) -> dict[str, str]:
    """By argument, the variable that it passes on. Any other argument is documented in the module's own file."""
    matches = {argument: _ONE_VARIABLE.fullmatch(str(value)) for argument, value in arguments.items()}
    return {argument: match[1] for argument, match in matches.items() if match and match[1] in known}


def render() -> str:
    known = declared()
    modules: dict[str, dict[str, object]] = {}
    for module, arguments in calls():
        for argument, variable in variables(arguments, known).items():
            option = _option(known[variable])
            option["description"].append(f"Stands for C({variable}).")
            modules.setdefault(module, {})[argument] = option
    return HEADER + "\n".join(_fragment(module, options) for module, options in sorted(modules.items()))


def _tasks(entries: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for entry in entries:
        yield entry
        for key in ("pre_tasks", "tasks", "post_tasks", "block", "rescue", "always"):
            yield from _tasks(entry.get(key, []))


def _option(spec: Mapping[str, Any]) -> dict[str, Any]:
    """It has no default, since an argument that is left out has the variable's value."""
    option = {"description": [re.sub(r"`([^`]+)`", _as_code, " ".join(spec["description"].split()))]}
    option |= {key: spec[key] for key in ("type", "elements") if key in spec}
    if "choices" in spec:
        option["choices"] = [choice for choice in spec["choices"] if choice is not None]
    keys = {name: _option(it) for name, it in spec.get("options", {}).items()}
    return option | {"suboptions": keys} if keys else option


def _as_code(span: re.Match[str]) -> str:
    return f"C({span[1]})"


def _fragment(module: str, options: Mapping[str, object]) -> str:
    text = yaml.safe_dump({"options": options}, sort_keys=False, width=90)
    return f'    {module.upper()} = r"""\n{text}"""\n'


if __name__ == "__main__":
    FRAGMENTS.write_text(render(), encoding="utf-8")
