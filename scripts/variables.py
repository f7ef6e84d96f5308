"""Writes docs/variables.md from the roles' argument specs: `.venv/bin/python scripts/variables.py`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/variables.md"
INTRODUCTION = """\
# Variables

<!-- Generated from roles/*/meta/argument_specs.yml by scripts/variables.py. Edit the specs. -->

Set these in the inventory, for a host or a group. `ansible-playbook site.yml --tags validate` checks them and
contacts no host.

- An empty value means the default. A list of text may also be written as `a, b`.
- Put text in quotes if it looks like a number or a boolean. YAML reads `29.10` as 29.1, `010` as 8 and `no` as false,
  and xpuci refuses what has changed in this way.
- A near miss of one of these names stops the play. A name such as `runner_labels` or `hf_token` gets a warning.
- If a role stands in your own playbook, Ansible checks its variables first. It wants a choice exactly as it is
  listed here, and takes no empty value for a number, a boolean, a mapping, or a list whose default has entries.
"""
TYPES = {"str": "text", "int": "integer", "float": "number", "bool": "boolean", "dict": "mapping", "raw": "see meaning"}


def entry_points(role: Path) -> dict[str, Any]:
    specs = role / "meta/argument_specs.yml"
    return dict(yaml.safe_load(specs.read_bytes())["argument_specs"])


def options(role: Path) -> dict[str, Any]:
    declared = (it for entry in entry_points(role).values() for it in entry.get("options", {}).items())
    # The specs leave `default: []` out, since Ansible refuses an empty value for a list that has a default.
    return {name: {"default": [], **option} if option["type"] == "list" else option for name, option in declared}


def render() -> str:
    roles = [role for role in (ROOT / "roles").iterdir() if options(role)]
    roles.sort(key=lambda role: (role.name != "xpuci", role.name))
    contents = "Roles: " + ", ".join(f"[{role.name}](#{role.name})" for role in roles) + ".\n"
    return "\n".join([INTRODUCTION, contents, *map(_section, roles)])


def _section(role: Path) -> str:
    purpose = entry_points(role)["main"]["short_description"].rstrip(".")
    return f"## {role.name}\n\n{purpose}.\n\n{_tables('Variable', options(role))}"


def _tables(heading: str, declared: Mapping[str, Any]) -> str:
    """One table of these options, then one for each option that has keys of its own."""
    rows = [[heading, "Type", "Default", "Meaning"], ["---"] * 4]
    rows += [[f"`{name}`", _type(option), _default(option), _meaning(option)] for name, option in declared.items()]
    table = "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)
    nested = [
        _tables(f"Key of `{name}`", option["options"]) for name, option in declared.items() if "options" in option
    ]
    return "\n".join([table, *nested])


def _type(option: Mapping[str, Any]) -> str:
    kind: str = option.get("type", "str")
    return TYPES.get(kind, kind)


def _default(option: Mapping[str, Any]) -> str:
    if "default" not in option:
        return "required" if option.get("required") else "unset"
    return _code(option["default"])


def _code(value: object) -> str:
    return f"`{' '.join(value.split()) if value and isinstance(value, str) else json.dumps(value)}`"


def _meaning(option: Mapping[str, Any]) -> str:
    meaning = " ".join(option["description"].split())
    if choices := ", ".join(f"`{choice}`" for choice in option.get("choices", ()) if choice):
        return f"{'Any' if option['type'] == 'list' else 'One'} of {choices}. {meaning}"
    return meaning


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
