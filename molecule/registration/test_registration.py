"""The real runner's registration, through each way of giving a credential and each mismatch with the server."""

import json
import time

import pytest
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import rsa

from lab import jobs
from lab.api import wait_for
from lab.github import API_TOKEN, ENTERPRISE, ORGANISATION, REPOSITORY, RUNNER_VERSION

NAME = "xpu-01"
NO_TOKEN = {"GITHUB_TOKEN": None}
# The play freezes a listener for a moment to see whether it is idle.
AWAIT_FREEZE = b"""
import pathlib, sys, time
while "(stopped)" not in pathlib.Path(f"/proc/{sys.argv[1]}/status").read_text():
    time.sleep(0.002)
"""


@pytest.fixture
def host(lab):
    return lab[NAME]


@pytest.fixture
def register(lab):
    return lambda **options: lab.playbook("site.yml", "--tags=actions_runner", **options)


def only_registration_token(lab, token=None):
    return {"GITHUB_TOKEN": None, "RUNNER_REGISTRATION_TOKEN": token or lab.github.registration_token()}


def installed_version(host):
    return json.loads(host.read(f"/var/lib/xpuci/upkeep/{NAME}/origin.json"))["version"]


def retire_for(lab, host, version):
    """GitHub publishes `version` and turns the runner away. Nobody runs site.yml."""
    host.wait_for_state("listening")
    lab.github.add_release(version)
    lab.github.retire_version(RUNNER_VERSION)
    wait_for(lambda: installed_version(host) == version, f"runner {version}")
    # Every release is the one real build, and so gives that build's version.
    lab.github.retire_version(None)


def test_labels_change_in_place_during_a_job_and_the_summary_says_how_to_admit_forks(lab, host, register):
    lab.github.set_labels(NAME, ["XPU", "stale"])
    lab.set_variables(actions_runner_labels="added")
    with jobs.survives(lab, host, ["stale"]):
        # Not sooner: each job has a session of its own, and the last job's may still have been open.
        before = lab.github.runner(NAME)
        assert "job_cycle_policy: {forks: true}" in register().text
        after = lab.github.runner(NAME)
    assert (after.id, after.sessions_opened) == (before.id, before.sessions_opened)
    assert after.labels[3:] == ["intel", "xpu", "mooncake-xpu", "added"]


def test_a_bare_token_relabels_and_a_stale_one_loses_nothing(lab, host, register):
    lab.set_variables(actions_runner_labels="by-token")
    said = lab.refusal("site.yml", "--tags=actions_runner", env=only_registration_token(lab, "AEXPIRED"))
    assert "is over an hour old" in said
    assert lab.github.run(["added"], ["true"]).result == "succeeded"
    register(env=only_registration_token(lab))
    assert "by-token" in lab.github.wait_for_runner(NAME).labels


def test_one_run_with_a_bare_token_brings_back_a_host_that_was_off_for_two_weeks(lab, host, register):
    before = lab.github.runner(NAME)
    host.run(f"systemctl stop xpuci-runner@{NAME}")
    lab.github.pass_time(14 * 86400)
    assert lab.github.runners() == []
    register(env=only_registration_token(lab))
    assert lab.github.wait_for_runner(NAME).id != before.id


def test_a_record_that_github_dropped_is_made_again_but_a_strangers_is_not_taken(lab, host, register):
    lab.github.delete_runner(NAME)
    host.wait_for_state("retrying", reason="to register it again")
    lab.github.add_runners(REPOSITORY, [NAME], ["theirs"])
    assert "that this host did not register" in lab.refusal("site.yml", "--tags=actions_runner")
    assert "actions_runner_replace" in lab.refusal(
        "site.yml", "--tags=actions_runner", env=only_registration_token(lab)
    )
    assert "theirs" in lab.github.runner(NAME).labels
    register(variables={"actions_runner_replace": True})
    assert lab.github.run(["mooncake-xpu"], ["true"]).result == "succeeded"


def test_an_app_moves_the_runner_to_an_organisations_groups(lab, host, register):
    key = rsa.generate_private_key(65537, 2048)
    public = key.public_key().public_bytes(formats.Encoding.PEM, formats.PublicFormat.SubjectPublicKeyInfo)
    private = key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.TraditionalOpenSSL, formats.NoEncryption())
    lab.github.add_app(7, public.decode(), [ORGANISATION, REPOSITORY])
    lab.github.add_group(ORGANISATION, "GPU hosts")
    lab.github.add_group(ORGANISATION, "Open", allows_public_repositories=True)
    lab.github.set_public()
    settings = {
        "actions_runner_url": f"{lab.github_url}/{ORGANISATION}/",
        "actions_runner_group": "gpu HOSTS",
        "actions_runner_default_labels": False,
        "actions_runner_self_update": False,
        "actions_runner_app_id": 7,
        "actions_runner_app_private_key": private.decode(),
    }
    assert "refuses public repositories" in register(variables=settings, env=NO_TOKEN).text
    [runner] = lab.github.runners()
    assert runner.scope == ORGANISATION
    assert runner.group == "GPU hosts"
    assert "self-hosted" not in runner.labels
    job = lab.github.queue(["mooncake-xpu"], ["true"])
    time.sleep(3)
    assert lab.github.job(job).state == "queued"
    # The labels make it register again, which by itself would leave it in its group.
    register(variables=settings | {"actions_runner_group": "Open", "actions_runner_default_labels": True}, env=NO_TOKEN)
    assert lab.github.runner(NAME).group == "Open"
    assert lab.github.wait(job).result == "succeeded"
    lab.github.set_public(public=False)


def test_a_runner_that_may_not_update_itself_is_updated_with_no_credential_on_the_host(lab, host):
    before = lab.github.runner(NAME)
    retire_for(lab, host, "2.400.0")
    job = lab.github.run(["mooncake-xpu"], ["true"])
    assert job.result == "succeeded"
    assert job.runner_id == before.id
    assert "Installed runner 2.400.0" in host.run(f"journalctl --unit xpuci-runner@{NAME}").stdout


def test_an_ephemeral_runner_of_an_enterprise_is_new_for_each_job(lab, host, register):
    lab.set_variables(actions_runner_url=f"{lab.github_url}/{ENTERPRISE}", actions_runner_ephemeral=True)
    register()
    folder = f"/opt/xpuci/runners/{NAME}"
    plant = f"test ! -e {folder}/bin/planted; touch {folder}/bin/planted; ! cat /var/lib/xpuci/registrations/*"
    first, second = (lab.github.run(["self-hosted", "mooncake-xpu"], [plant]) for _ in range(2))
    assert (first.result, second.result) == ("succeeded", "succeeded"), second.log
    assert first.runner_id != second.runner_id
    assert API_TOKEN not in first.log
    host.wait_for_state("listening")
    assert (
        host.run(f"grep -rlF {API_TOKEN} /etc /opt/xpuci /run /var/lib/xpuci -D skip | xargs stat -c '%U %a'").stdout
        == "root 600\n"
    )
    host.run("systemctl restart xpuci-runner@xpu-01")
    assert lab.github.run(["mooncake-xpu"], ["true"]).result == "succeeded", (
        "an unused identity must not block the next"
    )
    assert register().changed_tasks == []
    # Between two identities, GitHub lists none.
    host.wait_for_state("listening")
    assert [(runner.scope, runner.ephemeral) for runner in lab.github.runners()] == [(ENTERPRISE, True)]


def test_an_ephemeral_runner_outlasts_a_crash_and_its_version(lab, host):
    crashed = jobs.LongJob(lab, ["mooncake-xpu"])
    host.run(f"systemctl kill --signal=KILL xpuci-runner@{NAME}")
    job = lab.github.run(["mooncake-xpu"], ["! cat /var/lib/xpuci/upkeep/*/logs/*"])
    assert job.result == "succeeded"
    assert job.runner.startswith(f"{NAME}-")
    assert crashed.running, "GitHub has not noticed"
    assert crashed.id in host.run(f"cat /var/lib/xpuci/upkeep/{NAME}/logs/Worker_*").stdout
    host.wait_for_state("listening")
    lab.github.pass_time(6 * 3600)
    retire_for(lab, host, "2.401.0")
    assert lab.github.run(["mooncake-xpu"], ["true"]).runner == NAME


def test_a_hand_installed_runner_is_taken_over_and_a_dropped_one_retired(lab, host):
    unit = "[Service]\nUser=admin\nWorkingDirectory=/srv/old\nExecStart=/srv/old/bin/Runner.Listener run\n"
    host.write("/etc/systemd/system/actions.runner.old.service", f"{unit}[Install]\nWantedBy=multi-user.target\n")
    host.run("mkdir /srv/old && cd /srv/old && tar -xf /var/cache/xpuci/actions-runner/*.gz && chown -R admin .")
    options = (
        f"--unattended --url {lab.repository_url} --token {lab.github.registration_token()} --name old --labels by-hand"
    )
    host.run(f"cd /srv/old && ./config.sh {options}", user="admin")
    host.run("systemctl daemon-reload && systemctl enable --now actions.runner.old")
    before = lab.github.wait_for_runner("old")
    lab.set_variables(
        actions_runner_url=None,
        actions_runner_ephemeral=None,
        actions_runner_take_over="/srv/old/",
        actions_runner_instances=[{"name": "old", "cards": 1}],
    )
    with jobs.survives(lab, host, ["by-hand"]):
        play = lab.start_playbook("site.yml")
        host.wait_for_state("drained")
        host.run("sleep 2; ! id gha-runner-old")
        # The play's smoke check waits for this lock, so the play cannot outrun the next job.
        host.run("systemd-run --unit=pause flock /run/xpuci/locks/seat-old sleep 900")
    play.wait_for_output("The host knows its cards")
    # The next job reaches the old listener, and has no worker yet when the play comes to stop the service.
    lab.github.hold_handovers()
    arriving = lab.github.queue(["by-hand"], ["true"])
    lab.github.wait(arriving, "running")
    listener = host.run("systemctl show --property MainPID --value actions.runner.old").stdout.strip()
    host.run("systemctl stop pause")
    host.run(f"python3 - {listener}", stdin=AWAIT_FREEZE, timeout=90)
    lab.github.hold_handovers(held=False)
    assert lab.github.wait(arriving).result == "succeeded"
    assert "would notice: runner old: take over from /srv/old" in play.wait().text
    job = lab.github.run(["mooncake-xpu"], ["id -un"])
    assert (job.runner_id, "gha-runner-old" in job.log) == (before.id, True)
    assert not host.infra.service("actions.runner.old").is_enabled
    assert [runner.name for runner in lab.github.runners()] == ["old"]
    assert not host.exists(f"/opt/xpuci/runners/{NAME}")
    assert not host.infra.service(f"xpuci-runner@{NAME}").is_running
    assert host.run(f"grep -rlF {API_TOKEN} /var/lib/xpuci", check=False).stdout == ""
