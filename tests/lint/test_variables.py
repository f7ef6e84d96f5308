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


def test_a_task_that_sends_a_secret_turns_pipelining_on_for_itself():
    """Without it, Ansible writes a module's arguments to the host's disk. Someone else's playbook may not have it."""
    every = [task for path in ROOT.glob("roles/*/tasks/*.yml") for task in tasks(yaml.safe_load(path.read_text()))]
    # Alone, docker_packages reads the host with Docker's settings.
    modules = ("plan", "runners", "forget_original", "accounts", "host_files", "docker_packages", "docker_settings")
    signs = ("huggingface_token", *(f"'xpuci.runners.{module}'" for module in modules))
    secret = [task for task in every if "block" not in task and any(sign in str(task) for sign in signs)]
    assert len(secret) >= len(modules)
    assert [task["name"] for task in secret if not task.get("vars", {}).get("ansible_pipelining")] == []
