"""ansible-doc documents every plugin and role, from the checkout and from the built collection."""

import json
import runpy
import subprocess
from types import SimpleNamespace

import pytest
import yaml

from lab import playbook
from lab.cache import CHECKOUT

task_options = SimpleNamespace(**runpy.run_path(str(CHECKOUT / "scripts/task_options.py")))
ROUTED = yaml.safe_load((CHECKOUT / "meta/runtime.yml").read_text())["plugin_routing"]["modules"]


def stems(*patterns):
    return {path.stem for pattern in patterns for path in CHECKOUT.glob(pattern)}


NAMES = {
    "module": stems("plugins/modules/*.py", "plugins/action/*.py") | ROUTED.keys(),
    "lookup": stems("plugins/lookup/*.py"),
    "become": stems("plugins/become/*.py"),
    "role": stems("roles/*"),
}
NOT_FOR_TASKS = {"on_host", "step", "packages_step"}


def run(collections, *command, folder=CHECKOUT):
    """A warning fails it too, since that is all that ansible-doc gives for some faults."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=playbook.environment({"ANSIBLE_COLLECTIONS_PATH": str(collections)}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.stderr == ""
    assert done.returncode == 0
    return done.stdout


def described(collections, kind):
    names = [f"xpuci.runners.{name}" for name in NAMES[kind]]
    found = json.loads(run(collections, "ansible-doc", "--json", "--type", kind, *names))
    return {name.removeprefix("xpuci.runners."): entry for name, entry in found.items()}


@pytest.fixture(scope="module", params=["checkout", "tarball"])
def collections(request, tmp_path_factory):
    if request.param == "checkout":
        return CHECKOUT / "collections"
    folder = tmp_path_factory.mktemp("collections")
    run(folder, "ansible-galaxy", "collection", "build", "--output-path", folder)
    run(folder, "ansible-galaxy", "collection", "install", "--offline", *folder.glob("*.tar.gz"))
    return folder


@pytest.fixture(scope="module")
def modules():
    return described(CHECKOUT / "collections", "module")


def test_the_generated_options_are_up_to_date():
    assert task_options.FRAGMENTS.read_text() == task_options.render(), "Run .venv/bin/python scripts/task_options.py"


@pytest.mark.parametrize("kind", NAMES)
def test_each_is_listed(collections, kind):
    listed = json.loads(run(collections, "ansible-doc", "--list", "--json", "--type", kind, "xpuci.runners"))
    assert {name.removeprefix("xpuci.runners.") for name in listed} == NAMES[kind]


@pytest.mark.parametrize("kind", ["module", "lookup", "become"])
def test_each_plugin_has_a_description_and_an_example(collections, kind):
    plugins = described(collections, kind)
    documented = {name for name, it in plugins.items() if it["doc"]["description"] and yaml.safe_load(it["examples"])}
    assert documented == NAMES[kind]


def test_each_role_has_a_description(collections):
    roles = described(collections, "role")
    assert {name for name, it in roles.items() if it["entry_points"]["main"]["short_description"]} == NAMES["role"]


def test_the_tasks_name_every_module_that_is_meant_for_them():
    assert {module for module, _ in task_options.calls()} == NAMES["module"] - NOT_FOR_TASKS


@pytest.mark.parametrize("module", sorted(NAMES["module"] - NOT_FOR_TASKS))
def test_the_tasks_arguments_are_the_documented_options(modules, module):
    given = {argument for name, arguments in task_options.calls() if name == module for argument in arguments}
    assert given == set(modules[module]["doc"].get("options", {}))


@pytest.mark.parametrize("module", sorted(NAMES["module"] - NOT_FOR_TASKS))
def test_an_example_gives_only_documented_options(modules, module):
    [task] = yaml.safe_load(modules[module]["examples"])
    assert set(task[f"xpuci.runners.{module}"] or {}) <= set(modules[module]["doc"].get("options", {}))
