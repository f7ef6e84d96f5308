"""The argument specs are the one source of the roles' defaults and of docs/variables.md."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

ROOT = Path(__file__).parents[2]
variables = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts/variables.py")))


def test_the_reference_is_up_to_date():
    assert variables.PAGE.read_text() == variables.render(), "Run .venv/bin/python scripts/variables.py"


@pytest.mark.parametrize("role", sorted((ROOT / "roles").iterdir()), ids=lambda role: role.name)
def test_the_defaults_equal_the_specs(role):
    path = role / "defaults/main.yml"
    defaults = yaml.safe_load(path.read_text()) if path.exists() else {}
    declared = {name: option["default"] for name, option in variables.options(role).items() if "default" in option}
    assert {name: value for name, value in defaults.items() if not name.startswith("_")} == declared


def tasks(items):
    for task in items:
        yield task
        yield from tasks([*task.get("block", []), *task.get("rescue", [])])


def test_a_task_that_contacts_the_host_turns_pipelining_on_for_itself():
    """Without it, Ansible writes the order to the host's disk, and any order may have a proxy's password."""
    every = [task for path in ROOT.glob("roles/*/tasks/*.yml") for task in tasks(yaml.safe_load(path.read_text()))]
    on_the_controller = {f"xpuci.runners.{name}" for name in ("validate", "rollout", "rollout_gate", "fleet_report")}
    ours = [task for task in every if any(key.startswith("xpuci.") for key in task.keys() - on_the_controller)]
    assert ours
    assert [task["name"] for task in ours if not task.get("vars", {}).get("ansible_pipelining")] == []
