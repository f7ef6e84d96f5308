"""Writes docs/findings.md from the checks in the code: `.venv/bin/python scripts/findings.py`."""

import importlib
import pkgutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/findings.md"
PACKAGE = "plugins.module_utils.xpuci"
# The controller has checks of its own.
FLEET = "plugins.plugin_utils.fleet"
INTRODUCTION = """\
# Findings

<!-- Generated from the code by scripts/findings.py. -->

Every command reports findings. An id keeps its meaning in later releases.

| Id | What a pass means |
|---|---|
"""


def render() -> str:
    sys.path.insert(0, str(ROOT))
    check_type = importlib.import_module(f"{PACKAGE}.findings").Check
    names = [
        it.name
        for root in (PACKAGE, FLEET)
        for it in pkgutil.walk_packages(importlib.import_module(root).__path__, f"{root}.")
    ]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    checks = {value for module in modules for value in vars(module).values() if isinstance(value, check_type)}
    return INTRODUCTION + "".join(sorted(f"| `{check.id}` | {check.description} |\n" for check in checks))


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
