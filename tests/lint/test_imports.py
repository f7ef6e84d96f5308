"""Breaks each import contract of pyproject.toml on a copy of the code, to see that it is caught."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomllib

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
CONTRACTS = {contract["id"]: contract["name"] for contract in SETTINGS["tool"]["importlinter"]["contracts"]}
HOST = "plugins.module_utils.xpuci"
CONTROLLER = "plugins.plugin_utils"
# For each contract: a new module, and what it may not import.
BREAKS = {
    "host-layers": (f"{HOST}.hardware.stray", f"{HOST}.spec"),
    "github": (f"{HOST}.smoke.stray", f"{HOST}.github"),
    "doctor": (f"{HOST}.runner.stray", f"{HOST}.doctor"),
    "no-controller": (f"{HOST}.cli.stray", f"{CONTROLLER}.fleet"),
    "no-ansible": (f"{HOST}.cycle.stray", "ansible"),
    "controller": ("plugins.action.stray", f"{HOST}.cycle"),
    "controller-layers": (f"{CONTROLLER}.inventory.stray", f"{CONTROLLER}.fleet"),
}
UNPLACED = {"host-layers": f"{HOST}.unplaced", "controller-layers": f"{CONTROLLER}.unplaced"}


def run(tool, *arguments, folder, given=""):
    return subprocess.run(
        [Path(sys.executable).with_name(tool), *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": "", "COLUMNS": "500"},
        input=given,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    ).stdout


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    """What the linter says under the name of each contract that is broken."""
    copy = tmp_path_factory.mktemp("imports")
    shutil.copytree(ROOT / "plugins", copy / "plugins", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", copy)
    for module, imported in [*BREAKS.values(), *((module, "os") for module in UNPLACED.values())]:
        (copy / f"{module.replace('.', '/')}.py").write_text(f"import {imported}\n")
    _, *parts = re.split(r"^(.+)\n-{3,}$", run("lint-imports", "--no-cache", folder=copy), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("contract", CONTRACTS)
def test_an_import_that_a_contract_forbids_is_caught(complaints, contract):
    assert " -> ".join(BREAKS[contract]) in complaints[CONTRACTS[contract]]


@pytest.mark.parametrize("contract", UNPLACED)
def test_a_new_module_must_be_placed_in_a_layer(complaints, contract):
    assert UNPLACED[contract] in complaints[CONTRACTS[contract]]


def test_a_test_may_not_import_the_host_package_under_a_second_name():
    source = "from xpuci.errors import XpuciError\n"
    assert "TID251" in run("ruff", "check", "--stdin-filename=tests/unit/test_stray.py", folder=ROOT, given=source)
