"""`site.yml --tags validate`, with the real ansible-playbook. The hosts' address refuses every connection."""

import re
import subprocess

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from lab import playbook
from lab.cache import CHECKOUT

BASE = {"xpuci_profile": "mooncake-xpu", "actions_runner_url": "https://github.com/acme/widgets"}
BAD = [
    ({"xpuci_profile": "sglang-bgm"}, "Did you mean sglang-bmg?"),
    ({"xpuci_profile": None}, "xpuci_profile is not set"),
    ({"actions_runner_url": ""}, "actions_runner_url is not set"),
    ({"actions_runer_labels": "a"}, "Did you mean actions_runner_labels?"),
    ({"actions_runner_url": "widgets"}, "is not a web address"),
    ({"actions_runner_labels": "intel xpu"}, "write 'intel, xpu'"),
    ({"actions_runner_name": "a b;c"}, "actions_runner_name is 'a b;c'"),
    (
        {"actions_runner_instances": [{"name": "x", "cards": 1}, {"name": "X", "cards": 1}]},
        "Two runners have the name x",
    ),
    (
        {"actions_runner_instances": [{"name": "p", "cards": "1b:00.0"}, {"name": "q", "cards": ["0000:1B:00.0"]}]},
        "both have card",
    ),
    ({"actions_runner_instances": [{"name": "r", "crads": 1}]}, "Did you mean cards?"),
    ({"actions_runner_environment": {"PATH": "/x:$PATH"}}, "List the extra folders in job_cycle_path"),
    ({"xpuci_data_folder": "data/ci"}, "absolute path of a folder on another disk"),
    ({"level_zero_route": "omics"}, "Did you mean omix?"),
    ({"runner_user_sudo": "maybe"}, "must be true or false"),
    ({"runner_user_name": "root"}, "and not root"),
    ({"job_cycle_policy": {"fork": True}}, "'fork' is not one of"),
    ({"oneapi_key_fingerprints": "53D04109"}, "whole fingerprint"),
    ({"actions_runner_version": "2.1.0"}, "none is built in"),
    ({"smoke_images": "--privileged"}, "is not the name of an image"),
    ({"smoke_waived_checks": "smoke.level-zero"}, "It must be one of: smoke.peer-copy"),
    (
        {"actions_runner_instances": [{"name": "s", "environment": {"ZE_FLAT_DEVICE_HIERARCHY": "tiles"}}]},
        "FLAT, COMPOSITE or COMBINED",
    ),
]
GOOD = [
    {"actions_runner_version": "latest"},
    {"smoke_waived_checks": " Smoke.Peer-Copy, "},
    {"xpuci_profile": " SGLang_BMG "},
    {"actions_runner_url": "https://github.com/acme/widgets.git/"},
    {"actions_runner_labels": "a, b, self-hosted, Linux"},
    {"level_zero_route": "OMIX", "xpuci_allow_reboot": "Yes", "oneapi_version": 2025.3, "xpuci_drain_timeout": "60"},
    {"actions_runner_labels": None, "docker_users": ["someone"], "actions_runner_name": "{{ inventory_hostname }}-a"},
]


def validate(path, tags="validate", *more, book="site.yml"):
    command = [
        "ansible-playbook",
        book,
        f"--tags={tags}",
        "-i",
        path,
        "-e",
        "ansible_host=127.0.0.1 ansible_port=9",
        *more,
    ]
    options = {"cwd": CHECKOUT, "env": playbook.environment({}), "stdin": subprocess.DEVNULL, "timeout": 300}
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    return playbook.Run(done.returncode, done.stdout + done.stderr, 0)


def inventory(folder, hosts):
    path = folder / "hosts.yml"
    path.write_text(yaml.safe_dump({"runners": {"vars": BASE, "hosts": hosts}}), newline="\r\n")
    return path


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    hosts = {f"bad-{n}": it for n, (it, _) in enumerate(BAD)} | {f"good-{n}": it for n, it in enumerate(GOOD)}
    return validate(inventory(tmp_path_factory.mktemp("inventory"), hosts))


@pytest.mark.parametrize("number", range(len(BAD)), ids=[message for _, message in BAD])
def test_a_mistake_is_named(mixed, number):
    assert any(BAD[number][1] in said for said in re.findall(rf"- bad-{number}: (.*?)(?= - bad-|$)", mixed.text))


def test_what_people_paste_is_accepted_and_no_host_is_contacted(mixed):
    assert mixed.returncode == 2
    assert f"Hosts checked: {len(BAD) + len(GOOD)}" in mixed.text
    assert "good-" not in mixed.text
    assert not any(counts.unreachable for counts in mixed.recap.values())


def test_a_mistake_that_hosts_share_is_stated_once(tmp_path):
    run = validate(inventory(tmp_path, {name: {"runner_user_sudo": "maybe"} for name in "abcdefg"}))
    assert "- a, b, c, d, e and 2 more: runner_user_sudo is 'maybe'" in run.text


def test_a_whole_run_stops_only_the_host_with_the_mistake(tmp_path):
    run = validate(inventory(tmp_path, {"bad": {"xpuci_profile": "sglang-bgm"}, "good": {}}), "all")
    assert "Did you mean sglang-bmg?" in run.text
    assert [(run.recap[host].failed, run.recap[host].unreachable) for host in ("bad", "good")] == [(1, 0), (0, 1)]


def test_one_name_on_two_hosts(tmp_path):
    run = validate(inventory(tmp_path, {"a": {}, "b": {"actions_runner_name": "A"}}))
    assert (run.returncode, "a and b both have a runner named A" in run.text) == (2, True)


def test_a_name_on_two_hosts_hides_no_other_problem_from_a_real_run(tmp_path):
    hosts = inventory(tmp_path, {"a": {"runner_user_sudo": "maybe"}, "b": {"actions_runner_name": "A"}})
    said = validate(hosts, "all").text
    assert "a and b both have a runner named A" in said
    assert "a: runner_user_sudo is 'maybe'" in said


def test_the_example_as_shipped_has_no_hosts():
    run = validate("inventory")
    assert (run.returncode, "no host in the group `runners`" in run.text) == (2, True)


def test_the_example_and_every_inventory_in_the_docs_are_valid(tmp_path):
    example = yaml.safe_load((CHECKOUT / "inventory/hosts.yml").read_text().replace("    # ", "    "))
    hosts = example["runners"]["hosts"]
    for page in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]:
        for number, block in enumerate(re.findall(r"```yaml\n# inventory.*?\n(.*?)```", page.read_text(), re.DOTALL)):
            settings = yaml.safe_load(block)
            for host, own in settings.get("runners", {"hosts": {"": settings}})["hosts"].items():
                hosts[f"{page.stem}-{number}{host}"] = own
    run = validate(inventory(tmp_path, hosts))
    assert run.returncode == 0, run.output
    assert len(hosts) > 8
    assert f"Hosts checked: {len(hosts)}" in run.text


VAULTED = VaultLib().encrypt("hunter2", VaultSecret(b"lost")).decode().replace("\n", "\\n")
# By host: its variables as they stand in the file, and the problem with them.
YAML_HOSTS = {
    "float": ("docker_version: 29.10", "docker_version is 29.10, which is read as 29.1 and not as text. Put it in q"),
    "compiler": ("oneapi_version: 2025.10", "oneapi_version is 2025.10, which is read as 2025.1"),
    "octal": ("actions_runner_name: 010", "actions_runner_name is 010, which is read as 8"),
    "boolean": ("actions_runner_name: no", "actions_runner_name is read as a boolean (false) and not as text. Put"),
    "label": ("actions_runner_labels: [a, 12:30]", "An entry of actions_runner_labels is 12:30, which is read as 750"),
    "python": ("actions_runner_environment: {PY: 3.10}", "PY in actions_runner_environment is read as a number"),
    "switch": ("actions_runner_environment: {X: off}", "X in actions_runner_environment is read as a boolean"),
    "play": ("actions_runner_instances: [{name: i, environment: {X: 0x1F}}]", "X in `environment` in entry 1 of"),
    "card": ("actions_runner_instances: [{name: c, cards: 0000:18:00.0}]", "is 0000:18:00.0, which is read as 1080.0"),
    "key": ("level_zero_extra_sets: {26.50: []}", "A set's name in level_zero_extra_sets is 26.50"),
    "indirect": ("{mine: 29.10, docker_version: '{{ mine }}'}", "docker_version is 29.10"),
    "uid": ("runner_user_uid: 01000", "runner_user_uid is 01000, which is read as 512. Leave out the leading zero"),
    "set": ('level_zero_version: "26.99"', "level_zero_version is 26.99, which names no driver set"),
    "undefined": ("actions_runner_name: '{{ nowhere }}'", "actions_runner_name has a template in which 'nowhere' is"),
    "deep": ("actions_runner_instances: [{name: '{{ nowhere }}'}]", "actions_runner_instances has a template in"),
    "preflight": ("preflight_free_gib: '{{ nowhere }}'", "preflight_free_gib has a template in which 'nowhere' is"),
    "syntax": ("actions_runner_api_token: 'hunter2{{'", "actions_runner_api_token has a template that fails"),
    "vault": (f'actions_runner_api_token: !vault "{VAULTED}"', "actions_runner_api_token cannot be decrypted"),
    "vaults": (f'actions_runner_environment: {{X: !vault "{VAULTED}"}}', "actions_runner_environment cannot be decr"),
    "intact": ("{docker_version: 29.1, oneapi_version: 2025.3, actions_runner_name: 17}", None),
    "plain": ("actions_runner_environment: {JOBS: 8, RATIO: 0.5, DEBUG: true}", None),
    "empty": ('{xpuci_drain_timeout: "", smoke_level: " Full", job_cycle_caches: }', None),
    "others": ("{oneapi_root: /opt/intel, runner_labels: big, hf_token: hunter2}", None),
}
INI_HOSTS = {
    "ini-float": ("docker_version=29.10", "docker_version is 29.10, which is read as 29.1"),
    "ini-quoted": ('docker_version="29.10"', "A host's line in an INI file needs two pairs"),
    "ini-boolean": ("actions_runner_name=False", "actions_runner_name is read as a boolean"),
    "ini-twice": ("docker_version='\"29.10\"' actions_runner_name=010", None),
    "ini-intact": ("level_zero_version=26.35 xpuci_allow_reboot=yes actions_runner_labels=a,b", None),
}
TYPED = YAML_HOSTS | INI_HOSTS


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    entries = "".join(f"    {host}:\n      {text}\n" for host, (text, _) in YAML_HOSTS.items())
    (folder / "a.yml").write_text(f"runners:\n  vars: {BASE}\n  hosts:\n{entries}")
    (folder / "b").write_text("[runners]\n" + "".join(f"{host} {text}\n" for host, (text, _) in INI_HOSTS.items()))
    return {tags: validate(folder, tags) for tags in ("validate", "all")}


def said_by_validation(run, host):
    return "".join(re.findall(rf"^- (?:[\w-]+, )*{host}(?:, [\w-]+)*: (.*)", run.output, re.MULTILINE)[:1])


@pytest.mark.parametrize("host", [host for host, (_, problem) in TYPED.items() if problem])
def test_validation_and_a_real_run_refuse_in_the_same_words(typed, host):
    said = said_by_validation(typed["validate"], host)
    assert TYPED[host][1] in said
    assert said in typed["all"].output
    assert typed["all"].recap[host].failed == 1


@pytest.mark.parametrize("host", [host for host, (_, problem) in TYPED.items() if not problem])
def test_what_validation_accepts_a_real_run_takes_to_the_host(typed, host):
    assert said_by_validation(typed["validate"], host) == ""
    assert typed["all"].recap[host].unreachable == 1


@pytest.mark.parametrize("tags", ["validate", "all"])
def test_a_name_from_another_tool_gets_a_warning_with_ours(typed, tags):
    warning = "others: {} is not a variable of xpuci, and is ignored. Did you mean {}?"
    assert warning.format("runner_labels", "actions_runner_labels") in typed[tags].text
    assert warning.format("hf_token", "runner_user_huggingface_token") in typed[tags].text


@pytest.mark.parametrize("tags", ["validate", "all"])
@pytest.mark.parametrize("unwanted", ["hunter2", "Traceback", "oneapi_root"])
def test_no_secret_no_traceback_and_no_other_roles_variable_is_printed(typed, tags, unwanted):
    assert unwanted not in typed[tags].output


def test_extra_vars_are_judged_by_how_they_were_typed(tmp_path):
    (tmp_path / "more.json").write_text('{"intel_gpu_dkms_kernel_ceiling": 6.20, "level_zero_omix_release": 0.3}')
    extra = ['{"docker_version": 29.10}', "{actions_runner_name: 010, level_zero_version: 26.35}"]
    extra += ["intel_gpu_firmware_version=1.10", f"@{tmp_path}/more.json"]
    run = validate(inventory(tmp_path, {"a": {}}), "validate", *(f"--extra-vars={it}" for it in extra))
    refused = set(re.findall(r"- a: (\w+)", run.output))
    assert refused == {"docker_version", "actions_runner_name", "intel_gpu_dkms_kernel_ceiling"}


@pytest.mark.parametrize("tags", ["validate", "all"])
def test_a_drain_is_stopped_by_a_misspelt_name_and_not_by_what_only_provisioning_needs(tmp_path, tags):
    unneeded = {"actions_runner_app_id": "1", "level_zero_version": "26.99", "actions_runner_url": ""}
    hosts = {"misspelt": {"xpuci_drain_runner": "a"}, "unneeded": unneeded}
    run = validate(inventory(tmp_path, hosts), tags, book="playbooks/drain.yml")
    assert set(re.findall(r"^- (?:\w+: )?(\w+)", run.output, re.MULTILINE)) == {"xpuci_drain_runner"}


def test_a_role_that_is_used_alone_knows_how_its_arguments_were_typed(tmp_path):
    (tmp_path / "hosts").write_text("[runners]\nlost docker_version=29.10\nintact docker_version=29.1\n")
    (tmp_path / "play.yml").write_text("[{hosts: runners, gather_facts: false, roles: [xpuci.runners.docker]}]")
    run = validate(tmp_path / "hosts", "all", book=tmp_path / "play.yml")
    assert "docker_version is 29.10, which is read as 29.1" in run.text
    assert run.recap["intact"].unreachable == 1
