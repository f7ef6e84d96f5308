"""One host's variables become frozen settings, or a list of every problem."""

import dataclasses
import json
import re
from collections.abc import Mapping

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.parsing.dataloader import DataLoader
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from lab import planning
from lab.cache import CHECKOUT
from plugins.module_utils.xpuci.errors import UsageError
from plugins.module_utils.xpuci.spec.checks import WAIVABLE
from plugins.module_utils.xpuci.spec.levels import Level
from plugins.plugin_utils import action
from plugins.plugin_utils.inventory import reading
from plugins.plugin_utils.inventory.options import OPTIONS
from plugins.plugin_utils.inventory.profiles import PROFILES
from plugins.plugin_utils.inventory.settings import Engine, Route
from plugins.plugin_utils.inventory.templating import Reader
from plugins.plugin_utils.plan import level_zero

GUC = {"name": "xe/bmg_guc_70.bin", "url": "https://mirror.example.org/guc", "sha256": "ab" * 32}


@pytest.mark.parametrize(
    ("variable", "known"),
    [
        ("level_zero_route", ["", *(it.value for it in Route)]),
        ("docker_engine", ["", *(it.value for it in Engine)]),
        ("smoke_level", ["", *(it.value for it in Level)]),
        ("xpuci_profile", ["", *PROFILES]),
        ("smoke_waived_checks", [it.id for it in WAIVABLE]),
    ],
)
def test_the_code_knows_exactly_the_choices_of_the_spec(variable, known):
    assert OPTIONS[variable]["choices"] == known


def test_what_the_manual_shows_passes_ansibles_own_check_of_a_role_that_is_used_alone():
    pages = "".join(page.read_text() for page in CHECKOUT.glob("docs/*.md"))
    texts = re.findall(r"```yaml\n# inventory/\w+_vars.*?\n(.*?)```", pages, re.DOTALL)
    texts += [path.read_text() for path in CHECKOUT.glob("examples/policies/*.yml")]
    texts += ["{actions_runner_labels: 'nightly, large', oneapi_version: 2025.3}"]
    validator = ArgumentSpecValidator(OPTIONS)
    assert len(texts) > 8
    assert [error for text in texts for error in validator.validate(yaml.safe_load(text)).error_messages] == []


def test_every_problem_is_reported_at_once_by_its_variables_name():
    bad = {
        "job_cycle_prune_above_percent": "80%",
        "runner_user_sudo": "maybe",
        "docker_version": ["29"],
        "job_cycle_caches": "/etc",
        "actions_runner_version": "newest",
        "actions_runner_sha256": "abc",
        "actions_runner_url": "widgets",
        "actions_runner_labels": "a b",
        "actions_runner_api_token": "a b",
        "smoke_images": "--privileged",
        "xpuci_upgrade_batch": True,
        "xpuci_drain_timeout": "inf",
        "xpuci_environment": {"PY": 3.1},
        "oneapi_key_fingerprints": [],
    }
    named = [re.search("|".join(bad), problem)[0] for problem in planning.problems(**bad)]
    assert sorted(named) == sorted(bad)


def test_a_number_with_a_unit_is_told_its_real_range():
    assert planning.problems(job_cycle_prune_above_percent="80%") == [
        "job_cycle_prune_above_percent is '80%'. It must be a whole number from 1 to 100."
    ]


def test_every_problem_of_one_instance_is_reported():
    bad = {"name": "a b", "uid": 0, "ephemeral": "perhaps", "cards": [], "labels": "x y", "url": "x", "user": "root"}
    problems = planning.problems(actions_runner_instances=[bad])
    keys = [re.match(r"`(\w+)` in entry 1 of actions_runner_instances", problem)[1] for problem in problems]
    assert sorted(keys) == sorted(bad)


def test_every_bad_entry_of_a_list_is_reported():
    assert len(planning.problems(runner_user_packages=["a;", "git", "b;", True])) == 3


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"xpuci_profile": "sglang-bgm"}, "Did you mean sglang-bmg?"),
        ({"xpuci_profile": None, "xpuci_profil": "xeon-gnr"}, "Did you mean xpuci_profile?"),
        ({"xpuci_profile": "xeon", "actions_runner_default_labels": False}, "Did you mean xeon-gnr?"),
        ({"xpuci_profile": "xeon", "actions_runner_instances": [{"name": "a"}, {"name": "b"}]}, "xpuci_profile is"),
        ({"actions_runner_url": ["a"]}, "actions_runner_url is a list"),
        ({"actions_runner_url": "x", "actions_runner_instances": [{"name": n, "cards": 1} for n in "ab"]}, "web addr"),
        ({"actions_runner_url": "", "actions_runner_instances": "a"}, "It must be a list"),
        ({"actions_runner_instances": [{"name": "a", "cards": 1}, {"name": "b", "crads": 1}]}, "Did you mean cards?"),
        ({"actions_runner_instances": [{"name": "a", "cards": 1}, {"name": "b", "cards": 0}]}, "from 1 to 64"),
        ({"actions_runner_instances": [{"name": "a", "cards": 1}, {"name": "A", "cards": 1}]}, "have the name a"),
        ({"actions_runner_instances": [{"nmae": "a"}]}, "Did you mean name?"),
        ({"actions_runner_instances": [{"cards": 1}]}, "`name` in entry 1 of actions_runner_instances is not set"),
        ({"actions_runner_instances": [{"name": str(n)} for n in range(65)]}, "at most 64"),
        ({"actions_runner_url": "github.com/a/b", "actions_runner_group": "g"}, "actions_runner_group: A repository"),
        ({"level_zero_route": "ltss", "level_zero_version": "26.99"}, "Did you mean lts?"),
        ({"actions_runner_version": "2.1.0", "actions_runner_sha256": "abc"}, "not 64 hexadecimal digits"),
        ({"actions_runner_app_id": 1, "actions_runner_app_private_key": ["x"]}, "private_key is a list"),
        ({"job_cycle_path": "usr/bin", "actions_runner_environment": {"PATH": "/x"}}, "An entry of job_cycle_path"),
        ({"actions_runner_environment": {"TMPDIR": "x"}}, "(actions_runner_environment)"),
        (
            {"actions_runner_instances": [{"name": "a", "environment": {"HOME": "x"}}]},
            "(a in actions_runner_instances)",
        ),
        ({"actions_runner_environment": {"ZE_AFFINITY_MASK": 0}}, "follows from `cards`"),
        ({"actions_runner_environment": {True: "x"}}, "Put it in quotes"),
        ({"intel_gpu_firmware_files": [GUC, GUC | {"sha256": "abc"}]}, "`sha256` in entry 2 of"),
        ({"intel_gpu_firmware_files": [GUC, GUC | {"sha256": "cd" * 32}]}, "twice"),
        ({"intel_gpu_firmware_files": ["xe/bmg_guc_70.bin"]}, "a mapping with the keys name, url, sha256"),
        ({"level_zero_version": "27.1", "level_zero_extra_sets": {"27.1": []}}, "A set is installed whole"),
        ({"job_cycle_policy": {"forks": "perhaps"}}, "`forks` in job_cycle_policy is 'perhaps'"),
    ],
)
def test_one_mistake_is_one_problem(variables, message):
    [problem] = planning.problems(**variables)
    assert message in problem


@pytest.mark.parametrize(
    "variables",
    [
        {"actions_runner_api_token": "hunter2 x"},
        {"actions_runner_api_token": 2.2},
        {"actions_runner_api_token": ["hunter2"]},
        {"docker_daemon_options": "hunter2"},
        {"actions_runner_environment": ["A=hunter2"]},
        {"actions_runner_environment": {"A=hunter2": None}},
        {"actions_runner_environment": {"A=hunter2": ""}},
        {"actions_runner_environment": {"A": "hunter2\n"}},
        {"actions_runner_environment": {"A": 2.2}},
        {"oneapi_repository_url": "me:hunter2@mirror"},
        {"oneapi_repository_url": "mirror/x?token=hunter2"},
    ],
)
def test_no_problem_quotes_a_secret(variables):
    [problem] = planning.problems(**variables)
    assert not re.search(r"hunter2|2\.2", problem)


@pytest.mark.parametrize(
    "variables",
    [
        {"level_zero_version": "25.18"},
        {"level_zero_version": "26.99", "preflight_gpu_family": "max"},
        {"level_zero_version": "26.99", "level_zero_route": "lts"},
        {"level_zero_version": "26.99", "xpuci_intel_lts_release": "2650"},
        {"level_zero_version": "26.99", "xpuci_profile": "xeon-gnr"},
    ],
)
def test_a_version_needs_no_set_where_the_host_may_not_take_the_release_route(variables):
    assert planning.problems(**variables) == []


@pytest.mark.parametrize(
    "variables",
    [
        {"level_zero_version": "26.99"},
        {"level_zero_version": "25.18", "xpuci_profile": "sglang-bmg"},
        {"level_zero_version": "25.18", "level_zero_route": "release"},
    ],
)
def test_elsewhere_a_version_must_name_a_set(variables):
    [problem] = planning.problems(**variables)
    assert "names no driver set" in problem


def test_a_version_of_the_lts_line_is_refused_once_the_cards_turn_out_to_be_arc():
    with pytest.raises(UsageError, match=r"level_zero_version \(25.18\) names no driver set"):
        level_zero.wanted(planning.host({"level_zero_version": "25.18"}))


def test_an_unknown_version_stops_no_play_that_installs_no_driver():
    assert planning.settings(level_zero_version="26.99").level_zero.driver_set is None


def test_a_bad_credential_stops_only_what_uses_it():
    registration = planning.settings(actions_runner_app_id="1").registration
    with pytest.raises(UsageError, match="needs both"):
        _ = registration.credential


@pytest.mark.parametrize(
    ("name", "ours"),
    [
        ("runner_labels", "actions_runner_labels"),
        ("github_runner_url", "actions_runner_url"),
        ("HF_TOKEN", "runner_user_huggingface_token"),
        ("drain_timeout", "xpuci_drain_timeout"),
        ("xpuci_smoke_level", "smoke_level"),
        ("level_zero_ver", "level_zero_version"),
    ],
)
def test_a_name_that_was_meant_for_us_gets_a_warning_with_ours(name, ours):
    [warning] = reading.warnings({}, [name])
    assert warning.endswith(f"Did you mean {ours}?")


def test_a_variable_that_feeds_ours_gets_no_warning():
    assert reading.warnings({"runner_user_huggingface_token": "x"}, ["hf_token"]) == []


@pytest.mark.parametrize("name", ["oneapi_root", "docker_users", "docker_edition", "intel_gpu_tools", "version"])
def test_another_roles_variable_is_left_alone(name):
    assert planning.problems(**{name: "x"}) + reading.warnings({}, [name]) == []


def changeable(value):
    if dataclasses.is_dataclass(value):
        own = [] if value.__dataclass_params__.frozen else [value]
        return own + changeable(tuple(vars(value).values()))
    if isinstance(value, list | dict | set):
        return [value]
    entries = value.values() if isinstance(value, Mapping) else value if isinstance(value, tuple) else ()
    return [found for entry in entries for found in changeable(entry)]


def test_the_settings_cannot_be_changed():
    instance = {"name": "a", "cards": ["1b:00.0"], "labels": ["x"], "environment": {"A": "b"}}
    read = planning.settings(actions_runner_instances=[instance], intel_gpu_firmware_files=[GUC])
    assert changeable(read) == []


def from_command_line(text):
    return Reader(action._origin_of, [text]).read_all(DataLoader().load(text), lambda value: value)


def test_dockers_options_keep_their_numbers_and_booleans():
    typed = from_command_line("{docker_daemon_options: {mtu: 1400, ipv6: yes, a: [{b: 1.50}]}}")
    options = planning.settings(**typed).docker.daemon_options
    assert json.dumps(dict(options)) == '{"mtu": 1400, "ipv6": true, "a": [{"b": 1.5}]}'


def test_a_fraction_whose_source_cannot_be_read_needs_quotes():
    assert planning.problems(docker_version=29.1) == [
        "docker_version is read as a number (29.1) and not as text. Put it in quotes."
    ]


def test_the_compilers_release_needs_none():
    assert planning.settings(oneapi_version=2026.0).oneapi.version == "2026.0"


@seed(1)
@settings(max_examples=300, deadline=None)
@given(st.from_regex(r"[0-9][0-9._:xeb]{0,5}[0-9]|[0-9]|no|off|yes|true|2026-1-1T1:00:00", fullmatch=True))
def test_an_unquoted_value_arrives_as_it_was_typed_or_is_refused(typed):
    variables = from_command_line(f"{{actions_runner_environment: {{X: {typed}}}}}")
    if problems := planning.problems(**variables):
        assert "Put it in quotes" in problems[0]
        assert str(yaml.safe_load(typed)) != typed
    else:
        assert planning.settings(**variables).runners[0].environment["X"] == typed


KEYS = sorted({key for option in OPTIONS.values() for key in option.get("options", ())})
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.sampled_from(["a=b", "{", "1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS) | st.integers(), inner),
    max_leaves=6,
)


@seed(1)
@settings(max_examples=10, deadline=None)
@pytest.mark.parametrize("name", OPTIONS)
@given(value=ANYTHING)
def test_any_value_is_taken_or_is_a_problem_that_names_its_variable(name, value):
    assert [problem for problem in planning.problems(**{name: value}) if name not in problem] == []
