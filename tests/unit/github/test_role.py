from pathlib import Path

import yaml

from xpuci.runner import release

ROLE = Path(__file__).parents[3] / "roles/actions_runner"


def test_the_library_that_node_needs_is_asked_for():
    """The lab cannot show this: its hosts get libatomic1 with the compiler."""
    tasks = yaml.safe_load((ROLE / "tasks/main.yml").read_text())
    [libraries] = [task["xpuci.runners.software"] for task in tasks if "xpuci.runners.software" in task]
    assert "libatomic1" in libraries["patterns"]


def test_no_release_is_pinned_by_default():
    defaults = yaml.safe_load((ROLE / "defaults/main.yml").read_text())
    assert release.from_variables(defaults).pinned is None
