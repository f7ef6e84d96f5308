"""A step that several roles need runs, and is planned, if the tags select any of them."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml
from ansible.playbook.task import Task

from lab import acting, planning
from lab.cache import CHECKOUT
from plugins.module_utils.xpuci.spec.orders import ReadHost
from plugins.module_utils.xpuci.spec.work import Change, Kind, Work
from plugins.plugin_utils.plan import stack
from plugins.plugin_utils.plan.steps import STEPS


@pytest.fixture
def play(monkeypatch, tmp_path):
    acting.keep_only(monkeypatch, {"install_stack"})
    due = replace(STEPS["install_stack"], work=lambda _: Work([Change(Kind.PACKAGE, "libze1")]))
    monkeypatch.setitem(STEPS, "install_stack", due)
    made = acting.play(monkeypatch, tmp_path)
    made.replies, made.check_mode = {ReadHost: planning.host().facts}, True
    return made


@pytest.mark.parametrize(
    ("run", "skip", "acts"),
    [
        (["all"], ["oneapi"], True),
        (["level_zero"], [], True),
        (["all"], ["intel_gpu", "level_zero", "oneapi"], False),
        (["docker"], [], False),
        (["preflight"], [], False),
    ],
)
def test_the_stack_is_installed_if_any_of_its_roles_is_selected(play, run, skip, acts):
    play.variables |= {"ansible_run_tags": run, "ansible_skip_tags": skip}
    play.run("plan", tags=["always"], roles=list(stack.ROLES))
    assert play.run("install_stack")["changed"] == acts


@pytest.mark.parametrize(("run", "skip", "acts"), [(["its_own"], [], True), (["all"], ["its_own"], False)])
def test_a_steps_own_tag_selects_or_skips_it_whatever_its_roles_do(play, monkeypatch, run, skip, acts):
    monkeypatch.setitem(STEPS, "install_stack", replace(STEPS["install_stack"], own_tag="its_own"))
    play.variables |= {"ansible_run_tags": run, "ansible_skip_tags": skip}
    play.run("plan", tags=["always"], roles=list(stack.ROLES))
    assert play.run("install_stack")["changed"] == acts


def test_a_playbook_that_is_imported_with_the_tag_always_plans_all_that_it_runs(play, monkeypatch):
    monkeypatch.setattr(Task, "play", SimpleNamespace(tags=["always"]))
    play.variables["ansible_run_tags"] = ["someone_elses"]
    play.run("plan", tags=["always"], roles=list(stack.ROLES))
    assert play.run("install_stack")["changed"]


def test_what_one_playbook_left_out_is_not_left_out_of_the_next(play):
    play.variables["ansible_run_tags"] = ["docker"]
    play.run("plan", tags=["always"], roles=list(stack.ROLES))
    play.run("finish")
    assert "No plan was made" in play.run("install_stack")["msg"]


def test_in_site_yml_a_shared_step_has_the_tag_always_and_any_other_its_roles():
    tags = {}
    for entry in yaml.safe_load((CHECKOUT / "playbooks/site.yml").read_text())[1]["tasks"][1]["block"]:
        role = entry["ansible.builtin.import_role"]
        path = CHECKOUT / "roles" / role["name"].rpartition(".")[2] / "tasks" / f"{role.get('tasks_from', 'main')}.yml"
        keys = {key.removeprefix("xpuci.runners.") for task in yaml.safe_load(path.read_text()) for key in task}
        tags |= dict.fromkeys(keys & STEPS.keys(), entry["tags"])
    expected = {name: "always" if step.also_with else step.role for name, step in STEPS.items()}
    assert tags == expected | {name: ["always", step.own_tag] for name, step in STEPS.items() if step.own_tag}
