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

    def start(name, *options, **environment):
        arguments = [CHECKOUT / "playbooks" / f"{name}.yml", "-i", tmp_path / "hosts.yml", *options]
        return playbook.Playbook(arguments, playbook.environment(environment), tmp_path / "log", CHECKOUT).wait(
            False, 300
        )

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


@pytest.mark.parametrize("name", ["site", "upgrade"])
def test_validation_refuses_an_unknown_driver_set_wherever_one_is_installed(run, name):
    done = run(name, "--tags=validate", '--extra-vars={"level_zero_version": "26.99"}')
    assert done.returncode == 2
    assert "26.99" in done.text


def test_a_banner_that_shows_a_tasks_arguments_shows_no_secret(run, tmp_path):
    secrets = "actions_runner_api_token=ghp_SECRET runner_user_huggingface_token=hf_SECRET"
    done = run("remove", "--limit=a", f"--extra-vars={secrets}", ANSIBLE_DISPLAY_ARGS_TO_STDOUT="1")
    assert (tmp_path / "contacted").exists()
    assert "SECRET" not in done.text


def test_a_task_that_is_retried_keeps_its_arguments(run, tmp_path):
    task = {"xpuci.runners.smoke_check": {"levle": "full"}, "retries": 1, "delay": 0}
    (tmp_path / "own.yml").write_text(yaml.safe_dump([{"hosts": "a", "gather_facts": False, "tasks": [task]}]))
    assert "levle is no argument of this task" in run(tmp_path / "own").text
    assert not (tmp_path / "contacted").exists()
