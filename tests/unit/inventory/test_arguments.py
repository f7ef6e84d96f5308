"""A variable means the same to every task, on every Ansible, and under `roles:` in someone else's playbook."""

import json
import subprocess

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.playbook.task import Task
from ansible.template import trust_as_template

from lab import acting, planning, playbook
from lab.cache import CHECKOUT
from plugins.module_utils.xpuci.spec.lease import LeaseAnswer
from plugins.module_utils.xpuci.spec.orders import ReadHost, ReleaseLease, TakeLease, WriteFiles
from plugins.module_utils.xpuci.spec.work import Work
from plugins.plugin_utils.action import value_reader


@pytest.fixture
def play(monkeypatch, tmp_path):
    acting.keep_only(monkeypatch, {"job_hooks"})
    made = acting.play(monkeypatch, tmp_path)
    facts = planning.host().facts
    made.replies = {ReadHost: facts, TakeLease: LeaseAnswer(None, facts.turn), ReleaseLease: None, WriteFiles: Work()}
    return made


def test_before_2_19_an_argument_that_passes_a_variable_on_has_that_variables_value(play, monkeypatch):
    play.variables["job_cycle_policy"] = {"forks": True}
    play.run("plan", roles=["job_cycle"])
    monkeypatch.setattr(Task, "untemplated_args", {"policy": "{{ job_cycle_policy }}"}, raising=False)
    play.run("job_hooks", policy="what Ansible made of it")
    assert json.loads(play.calls[-1][0].files[0].content)["policy"]["forks"]


def test_a_credential_is_not_looked_up_again_for_a_task_that_does_not_name_it(play):
    asked = []

    class Token(str):
        def __str__(self):
            asked.append(self)
            return "hunter2"

    play.run("plan", roles=["job_cycle"])
    play.variables["actions_runner_api_token"] = Token()
    play.run("job_hooks")
    play.run("finish")
    assert play.orders[-2:] == [WriteFiles, ReleaseLease]
    assert asked == []


def test_omit_in_the_inventory_means_the_default(play):
    play.variables["job_cycle_min_free_gib"] = trust_as_template("{{ nowhere | default(omit) }}")
    assert "failed" not in play.run("plan", roles=["job_cycle"])


OMITTED = "__omit_place_holder__45a124bee0"


@pytest.mark.parametrize(("given", "left"), [(OMITTED, None), ({"A": OMITTED}, {}), (["a", OMITTED], ["a"])])
def test_before_2_19_the_text_that_stands_for_omit_is_no_value(given, left):
    assert value_reader().read(lambda: given) == left


@pytest.mark.parametrize(
    ("role", "variables"),
    [
        ("actions_runner", {"actions_runner_labels": None, "actions_runner_take_over": None}),
        ("runner_user", {"runner_user_groups": None, "runner_user_packages": "git, jq"}),
        ("smoke", {"smoke_images": None, "smoke_level": ""}),
        ("docker", {"docker_engine": ""}),
        ("level_zero", {"level_zero_route": ""}),
        ("preflight", {"preflight_gpu_family": None}),
    ],
)
def test_ansibles_own_check_of_a_role_takes_an_empty_value(role, variables):
    spec = yaml.safe_load((CHECKOUT / "roles" / role / "meta/argument_specs.yml").read_text())
    assert ArgumentSpecValidator(spec["argument_specs"]["main"]["options"]).validate(variables).error_messages == []


@pytest.mark.parametrize("role", ["xpuci", "actions_runner"])
def test_a_role_alone_refuses_one_name_on_two_hosts(tmp_path, role):
    shared = {"actions_runner_name": "twin", "ansible_host": "127.0.0.1", "ansible_port": 9}
    (tmp_path / "hosts.yml").write_text(yaml.safe_dump({"runners": {"vars": shared, "hosts": {"a": {}, "b": {}}}}))
    own = {"hosts": "runners", "gather_facts": False, "roles": [f"xpuci.runners.{role}"]}
    (tmp_path / "own.yml").write_text(yaml.safe_dump([own]))
    command = ["ansible-playbook", "-i", tmp_path / "hosts.yml", tmp_path / "own.yml"]
    options = {"cwd": CHECKOUT, "env": playbook.environment({}), "stdin": subprocess.DEVNULL, "timeout": 120}
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert "a and b both have a runner named twin" in done.stdout
