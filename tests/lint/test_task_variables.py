"""Each task names the variables that its step uses.

An action falls back on the host's variables, so a run would never show that one is missing from a task.
"""

import runpy
from types import SimpleNamespace

import pytest
import yaml

from lab import planning
from lab.cache import CHECKOUT
from plugins.module_utils.xpuci.spec.facts import CardFacts, KernelFacts
from plugins.plugin_utils.inventory.variables import OPTIONS
from plugins.plugin_utils.plan import runners, stack
from plugins.plugin_utils.plan.steps import STEPS

task_options = SimpleNamespace(**runpy.run_path(str(CHECKOUT / "scripts/task_options.py")))
CALLS = [(module, task_options.variables(arguments, OPTIONS)) for module, arguments in task_options.calls()]


def of_its_type(name, option):
    if option["type"] == "bool":
        return not option.get("default")
    if option["type"] == "int":
        return option.get("default", 2000) + 1
    if name.endswith("_url"):
        return f"https://mirror.example/{name}"
    return ["A" * 40] if name.endswith("_fingerprints") else "other"


DRIVER_SET = [
    {"path": f"{package}_27.1.1_amd64.deb", "sha256": str(number) * 64}
    for number, package in enumerate(["libze-intel-gpu1", "libze1", "libze-dev"])
]
UNUSUAL = {name: of_its_type(name, option) for name, option in OPTIONS.items()} | {
    "actions_runner_app_id": "7",
    "actions_runner_environment": {"COLOUR": "blue"},
    "actions_runner_instances": [{"name": "one"}],
    "actions_runner_sha256": "a" * 64,
    "actions_runner_take_over": ["/home/ci/runner"],
    "actions_runner_url": "https://github.com/example",
    "actions_runner_version": "2.338.0",
    "docker_daemon_options": {"debug": True},
    "docker_engine": "ce",
    "docker_version": "28",
    "intel_gpu_dkms_kernel_ceiling": "6.14",
    "intel_gpu_firmware_files": [{"name": "xe/guc.bin", "url": "https://mirror.example/guc", "sha256": "b" * 64}],
    "intel_gpu_firmware_version": "20260101",
    "job_cycle_completed_hooks": ["/opt/after"],
    "job_cycle_path": ["/opt/bin"],
    "job_cycle_policy": {"forks": True},
    "job_cycle_started_hooks": ["/opt/before"],
    "level_zero_extra_sets": {"27.1.1": DRIVER_SET},
    "level_zero_omix_release": "0.4.0",
    "level_zero_route": "release",
    "level_zero_version": "27.1.1",
    "oneapi_version": "2026.0",
    "preflight_gpu_count": 1,
    "preflight_gpu_family": "battlemage",
    "smoke_level": "full",
    "smoke_waived_checks": ["smoke.speed"],
    "xpuci_data_folder": "/data/ci",
    "xpuci_environment": {"https_proxy": "http://proxy.example"},
    "xpuci_intel_lts_release": "2350",
    "xpuci_profile": "mooncake-xpu",
    "xpuci_ubuntu_codename": "jammy",
}
MAX_HOST = {"cards": [CardFacts("0000:1b:00.0", 0x0BD5, numa_node=0)], "kernels": KernelFacts("6.8.0-50-generic")}
# One value may hide another, as a route hides the other routes' addresses. Each case has its variables and its facts.
CASES = {
    "instances": ({}, {}),
    "one runner": ({"actions_runner_instances": []}, {}),
    "omix": ({"level_zero_route": "omix", "xpuci_ubuntu_codename": "resolute"}, {}),
    "ppa": ({"level_zero_route": "ppa"}, {}),
    "max": ({"level_zero_route": "lts", "intel_gpu_firmware_files": []}, MAX_HOST),
    "no cards by count": ({"preflight_gpu_count": 0}, {}),
    "no cards by profile": ({"xpuci_profile": "xeon-gnr", "preflight_gpu_count": None, "smoke_require_amx": None}, {}),
    "no docker": ({"docker_engine": "none"}, {}),
}


def registrations(host):
    return runners.wanted(host.settings, host.runners), host.settings.registration


# What stands for the order of a step whose action talks with the host. `runners_online` sends no variable.
TALKS = {"install_stack": lambda host: stack.change(host.settings), "runners": registrations}
ORDERS = {name: step.order or TALKS[name] for name, step in STEPS.items() if name != "runners_online"}


def test_every_variable_is_named_by_a_task_or_travels_with_every_order():
    named = {variable for _, variables in CALLS for variable in variables.values()}
    assert OPTIONS.keys() - named == {"xpuci_environment"}


def test_no_play_puts_an_environment_on_the_hosts_command_lines():
    plays = [play for path in (CHECKOUT / "playbooks").rglob("*.yml") for play in yaml.safe_load(path.read_text())]
    assert [play["name"] for play in plays if "environment" in play] == []


def test_every_step_has_a_task():
    assert STEPS.keys() <= {module for module, _ in CALLS}


def test_a_steps_argument_has_the_name_of_its_variable():
    """The action finds the variable from the argument's name, so any other would set the wrong one."""
    for module, variables in filter(lambda call: call[0] in STEPS, CALLS):
        for argument, variable in variables.items():
            meanings = [f"{STEPS[module].role}_{argument}", f"xpuci_{argument}", argument]
            assert next(name for name in meanings if name in OPTIONS) == variable, module


def test_the_unusual_inventory_leaves_no_default():
    assert [name for name, option in OPTIONS.items() if UNUSUAL[name] == option.get("default")] == []


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("step", ORDERS)
def test_the_variables_that_a_task_names_suffice_for_its_order(step, case):
    changed, facts = CASES[case]
    every = UNUSUAL | changed
    [variables] = [variables for module, variables in CALLS if module == step]
    named = {name: every[name] for name in variables.values()}
    assert ORDERS[step](planning.host(named, **facts)) == ORDERS[step](planning.host(every, **facts))
