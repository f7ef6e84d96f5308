"""Preflight's verdict holds however a play is started, and a play that it refuses has changed nothing."""

from contextlib import contextmanager

import pytest

from lab import machine
from lab.api import HostSpec

# Left out: what a login itself writes, and the lab's view of the kernel.
LISTING = r"""
find / \( -path /proc -o -path /sys -o -path /dev -o -path /var/log -o -path /run/log -o -path /run/systemd \
    -o -path /run/user -o -path /run/utmp -o -path /run/sudo -o -path '/run/motd*' -o -path /var/lib/wtmpdb \
    -o -path /var/lib/lastlog -o -name .sudo_as_admin_successful -o -path /opt/xpuci-lab \) -prune \
    -o -type d -printf '%p %m %U:%G\n' -o -printf '%p %m %U:%G %s %T@ %l\n' 2>/dev/null || true
"""
SOMEONES_PLAYBOOK = """
- hosts: bmg-01
  become: true
  gather_facts: false
  roles: [xpuci.runners.docker]
  tasks:
    - ansible.builtin.copy: {dest: /srv/late.sh, content: "true", mode: "0644"}
    - ansible.builtin.include_role: {name: xpuci.runners.smoke}
"""
LOST = "0000:7b:00.0"


@contextmanager
def unchanged(host):
    before = set(host.run(LISTING).stdout.splitlines())
    assert any(line.startswith("/etc/passwd ") for line in before)
    yield
    differences = before ^ set(host.run(LISTING).stdout.splitlines())
    assert not differences, "\n".join(sorted(differences))


def test_a_new_host_hears_every_problem_and_who_uses_it_and_is_left_as_it_was(lab):
    variables = {
        "xpuci_profile": "sglang-bmg",
        "preflight_free_gib": 10**6,
        "xpuci_data_folder": "/srv/unmounted",
        "job_cycle_started_hooks": ["/srv/mistyped.sh", "/root/closed.sh"],
        "actions_runner_environment": {"HOME": "/srv"},
        "runner_user_uid": 4321,
    }
    host = lab.add(HostSpec("small-01", machine.server(machine.a770), variables))
    host.write("/root/closed.sh", "true\n")
    host.run("""
        set -e
        apt-mark hold bash
        useradd --groups render --uid 4321 colleague
        cp /bin/sleep '/srv/{{ 6*7 }}'
        systemd-run --uid colleague --property StandardInput=file:/dev/dri/renderD128 '/srv/{{ 6*7 }}' infinity
        tar -c -T /dev/null | docker import - thesis:draft
        docker create --name theirs thesis:draft true
        docker create --name a-jobs --label xpuci.runner=small-01 thesis:draft true
    """)
    with unchanged(host):
        said = lab.refusal("site.yml", limit=host)
        fitting = dict.fromkeys(variables) | {"xpuci_profile": "mooncake-xpu"}
        wrong_token = lab.refusal("site.yml", limit=host, variables=fitting, env={"GITHUB_TOKEN": "ghp_wrong"})
        lab.playbook("site.yml", "--tags=preflight", limit=host, variables=fitting)
    lab.remove("small-01")
    assert "Nothing was changed" in said
    assert "sglang-bmg needs 4" in said
    assert "not of the battlemage family" in said
    assert "GiB free" in said
    assert "/srv/unmounted, which is on the root disk" in said
    assert "/srv/mistyped.sh would fail every job: the host has no such file" in said
    assert "/root/closed.sh would fail every job: gha-runner may not read it" in said
    assert "/srv, where gha-runner may not write" in said
    assert "The uid 4321 for gha-runner belongs to colleague" in said
    assert "Processes with a card open: {{ 6*7 }} (pid" in said
    assert "Holds on bash." in said
    assert "Members of the group render: colleague." in said
    assert "Docker containers: theirs." in said
    assert "Docker images: thesis:draft." in said
    assert "wrong or has expired" in wrong_token


@pytest.fixture(scope="module")
def sick(lab):
    """It has lost a card, and its record is cut short. It is drained, so that its own checks write nothing."""
    host = lab["bmg-01"]
    whole = host.machine
    host.run("xpuci drain && cp -p /etc/xpuci/host.json /srv/host.json")
    host.run("systemctl stop xpuci-runner@bmg-01 && truncate --size 40 /etc/xpuci/host.json")
    host.set_machine(whole.without(LOST))
    lab.set_variables(host, xpuci_profile="mooncake-xpu")
    yield host
    lab.set_variables(host, xpuci_profile="sglang-bmg")
    host.set_machine(whole)
    host.run("mv /srv/host.json /etc/xpuci/host.json && xpuci resume && systemctl start xpuci-runner@bmg-01")
    host.wait_for_state("listening")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("site.yml --tags=smoke --skip-tags=preflight,validate", f"{LOST} is gone"),
        ("site.yml --tags=job_cycle --check", f"{LOST} is gone"),
        ("site.yml --tags=smoke --skip-tags=always", "do not skip the tag `always`"),
        ("playbooks/upgrade.yml", f"{LOST} is gone"),
    ],
)
def test_a_lost_card_stops_the_play_and_nothing_is_changed(lab, sick, arguments, message):
    with unchanged(sick):
        said = lab.refusal(*arguments.split(), limit=sick)
    assert message in said


def test_a_role_alone_is_stopped_only_by_what_concerns_it(lab, sick, tmp_path):
    (tmp_path / "theirs.yml").write_text(SOMEONES_PLAYBOOK)
    said = lab.refusal(tmp_path / "theirs.yml", variables={"job_cycle_started_hooks": ["/srv/late.sh"]})
    assert "The role smoke cannot run on bmg-01" in said
    assert f"{LOST} is gone" in said
    assert "late.sh would fail" not in said


def test_preflight_does_not_stand_in_the_way_of_a_rollback(lab, sick):
    variables = {"actions_runner_environment": {"PATH": "/x:$PATH"}}
    run = lab.playbook("playbooks/rollback.yml", "--check", limit=sick, variables=variables)
    assert "The sets from before the last upgrade are back, and proven" in run.text
