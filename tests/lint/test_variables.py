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
