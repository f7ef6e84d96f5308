"""`site.yml --tags validate`, with the real ansible-playbook. The hosts' address refuses every connection."""

import re
import subprocess

import pytest
import yaml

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
    ({"actions_runner_name": "a b;c"}, "The runner's name is"),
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
    ({"smoke_waived_checks": "smoke.level-zero"}, "Only these can be waived: smoke.peer-copy"),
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


def validate(path, tags="validate"):
    command = [
        "ansible-playbook",
        "site.yml",
        f"--tags={tags}",
        "-i",
        path,
        "-e",
        "ansible_host=127.0.0.1 ansible_port=9",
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
    assert (mixed.returncode, f"Hosts checked: {len(BAD) + len(GOOD)}" in mixed.text) == (2, True)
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
