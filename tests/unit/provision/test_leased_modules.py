"""A module that changes a host without the lease would carry on after its run was replaced."""

from pathlib import Path

import yaml

ROOT = Path(__file__).parents[3]


def test_every_module_that_waits_for_a_drain_or_for_apt_runs_under_the_lease():
    sources = {file.stem: file.read_text() for file in (ROOT / "plugins/modules").glob("*.py")}
    waiting = {name for name, text in sources.items() if "quiesce" in text or "APT_TIMEOUT" in text}
    routed = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["plugin_routing"]["modules"]
    actions = [text for file in (ROOT / "plugins/action").glob("*.py") if ".leased()" in (text := file.read_text())]
    assert [name for name in waiting - routed.keys() if not any(f'"{name}"' in text for text in actions)] == []
