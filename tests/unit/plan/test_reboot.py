"""Ansible's own reboot under the real ansible-playbook, with a script in the place of ssh that runs no command."""

import json

import pytest
import yaml

from lab import playbook
from lab.cache import CHECKOUT

ACTION = """
from ansible_collections.xpuci.runners.plugins.plugin_utils import action, ansible_internals

class ActionModule(action.Action):
    def work(self):
        ansible_internals.reboot(self, 1)
        return {"changed": True}
"""
# It serves for both of the modules that a reboot calls.
MODULE_REPLY = {
    "ansible_facts": dict.fromkeys(["ansible_distribution", "ansible_distribution_version", "ansible_os_family"], "x"),
    "files": [{"path": "/absent/shutdown"}],
}
SSH = """#!/bin/sh
cd "$(dirname "$0")"
case "$*" in
*/absent/shutdown*) echo "$*" >>shutdowns; cp next-boot boot; exit 255 ;;
*boot_id*) cat boot ;;
*python3*) cat >/dev/null; cat reply ;;
esac
"""


@pytest.fixture
def reboot(tmp_path):
    (tmp_path / "action_plugins").mkdir()
    variables = {
        "ansible_ssh_executable": str(tmp_path / "ssh"),
        "ansible_python_interpreter": "/usr/bin/python3",
        "ansible_pipelining": True,
    }
    tasks = [{"block": [{"rebooting": {"allow_reboot": True}}], "environment": "{{ absent | default({}) }}"}]
    files = {
        "action_plugins/rebooting.py": ACTION,
        "ssh": SSH,
        "reply": json.dumps(MODULE_REPLY),
        "boot": "first",
        "hosts.yml": yaml.safe_dump({"runners": {"hosts": {"a": variables}}}),
        "play.yml": yaml.safe_dump([{"hosts": "a", "gather_facts": False, "tasks": tasks}]),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "ssh").chmod(0o755)

    def run(next_boot):
        (tmp_path / "next-boot").write_text(next_boot)
        arguments = [tmp_path / "play.yml", "-i", tmp_path / "hosts.yml"]
        return playbook.Playbook(arguments, playbook.environment({}), tmp_path / "log", CHECKOUT).wait(False, 300)

    return run


def test_a_host_is_shut_down_once_and_awaited(reboot, tmp_path):
    done = reboot(next_boot="second")
    assert done.returncode == 0, done.output
    assert (tmp_path / "shutdowns").read_text().count("/absent/shutdown -r 0") == 1


def test_a_host_that_does_not_boot_in_time_fails_the_task(reboot):
    done = reboot(next_boot="first")
    assert done.returncode == 2
    assert "Timed out waiting for last boot time check (timeout=1)" in done.text
