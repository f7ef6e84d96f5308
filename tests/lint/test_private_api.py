"""Ansible's underscored attributes may change in any release, so their use is kept to two files."""

import ast

import pytest
from ansible.plugins.action import ActionBase

from lab.cache import CHECKOUT

ALLOWED = {"plugins/plugin_utils/action.py", "plugins/plugin_utils/ansible_internals.py"}
ON_THE_CONTROLLER = ("action", "become", "lookup", "modules", "plugin_utils")
# What an action inherits: the class's own names, and those that its constructor sets.
INHERITED = {*dir(ActionBase), *ActionBase.__init__.__code__.co_names}


def private_uses(source):
    """Any underscored name of another object or of an Ansible module, and any that an action inherits."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
            found.add(node.attr)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("ansible."):
            found |= {*node.module.split("."), *(alias.name for alias in node.names)}
        elif isinstance(node, ast.ClassDef) and node.bases:
            targets = [target for line in node.body if isinstance(line, ast.Assign) for target in line.targets]
            attributes = {it.attr for it in ast.walk(node) if isinstance(it, ast.Attribute)}
            found |= {*map(ast.unparse, targets), *attributes} & INHERITED
    return {name for name in found if name.startswith("_") and not name.endswith("__")}


@pytest.mark.parametrize(
    "source",
    [
        "class ActionModule(Action):\n    def work(self): self._task.args",
        "action._anything",
        "from ansible._internal import templating",
        "class ActionModule(Action):\n    _requires_connection = False",
    ],
)
def test_each_form_of_use_is_seen(source):
    assert private_uses(source)


def test_only_two_files_use_underscored_attributes_of_ansible():
    paths = [path for folder in ON_THE_CONTROLLER for path in (CHECKOUT / "plugins" / folder).rglob("*.py")]
    uses = {str(path.relative_to(CHECKOUT)): private_uses(path.read_text()) for path in paths}
    assert {path: names for path, names in uses.items() if names and path not in ALLOWED} == {}
