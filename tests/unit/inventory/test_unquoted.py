"""How a number was typed is read from the place that Ansible's own parsers record for it."""

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from lab import planning
from plugins.plugin_utils.action import value_reader

YAML = "all:\n  hosts:\n    a:\n      docker_version: {}  # Not 29.100.\n"
FILES = {
    "yaml": ("hosts.yml", YAML),
    "yaml from Windows": ("hosts.yml", "\ufeff" + YAML.replace("\n", "\r\n")),
    "yaml with an anchor": ("hosts.yml", "all: {{hosts: {{a: {{é: &pin {}, docker_version: *pin}}}}}}"),
    "json": ("hosts.json", '{{"all": {{"hosts": {{"a": {{"other": "29.100", "docker_version": {}}}}}}}}}'),
    "ini": ("hosts", "a ansible_host=10.29.10.1 docker_version={}\n"),
}


def variables(path, text):
    path.write_bytes(text.encode())
    host = InventoryManager(DataLoader(), [str(path)]).get_host("a")
    return value_reader().read_all(host.vars, lambda value: value)


@pytest.mark.parametrize("kind", FILES)
def test_a_number_that_lost_a_digit_is_refused_with_its_place(tmp_path, kind):
    name, text = FILES[kind]
    [problem] = planning.problems(**variables(tmp_path / name, text.format("29.10")))
    assert problem.startswith("docker_version is 29.10, which is read as 29.1 and not as text. Put it in quotes, in ")
    assert str(tmp_path / name) in problem


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("typed", ["29.1", "29"])
def test_a_number_that_lost_nothing_is_taken(tmp_path, kind, typed):
    name, text = FILES[kind]
    assert planning.settings(**variables(tmp_path / name, text.format(typed))).docker.version == typed
