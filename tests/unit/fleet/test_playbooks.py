"""The real ansible-playbook, with a script in the place of ssh that notes each call and reaches no host."""

import json

import pytest
import yaml

from lab import playbook
from lab.cache import CHECKOUT

HOSTS = ["a", "b"]


@pytest.fixture
def run(tmp_path):
    ssh = tmp_path / "ssh"
    ssh.write_text(f"#!/bin/sh\ntouch {tmp_path}/contacted\necho No route. >&2\nexit 255\n")
    ssh.chmod(0o755)
    variables = {
        "ansible_ssh_executable": str(ssh),
        "ansible_python_interpreter": "/usr/bin/python3",
        "xpuci_profile": "mooncake-xpu",
        "fleet_report_folder": str(tmp_path),
    }
    (tmp_path / "hosts.yml").write_text(yaml.safe_dump({"runners": {"hosts": dict.fromkeys(HOSTS), "vars": variables}}))

    def start(name, *options):
        arguments = [f"playbooks/{name}.yml", "-i", tmp_path / "hosts.yml", *options]
        return playbook.Playbook(arguments, playbook.environment({}), tmp_path / "log", CHECKOUT).wait(False, 300)

    return start


@pytest.mark.parametrize("name", ["drain", "resume", "verify", "upgrade"])
def test_validation_contacts_no_host(run, tmp_path, name):
    done = run(name, "--tags=validate")
    assert done.returncode == 0
    assert "Hosts checked: 2" in done.text
    assert not (tmp_path / "contacted").exists()


@pytest.mark.parametrize("name", ["verify", "upgrade"])
def test_a_fleet_that_cannot_be_reached_at_all_is_still_reported(run, tmp_path, name):
    assert run(name).returncode == 2
    rows = json.loads((tmp_path / "fleet.json").read_text())["hosts"]
    assert {row["name"]: row["status"] for row in rows} == dict.fromkeys(HOSTS, "unreachable")
