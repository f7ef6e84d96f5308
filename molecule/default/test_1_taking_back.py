"""What xpuci sets it takes back, and a colleague's containers and files come to no harm meanwhile."""

import json

import pytest

from lab import images

DAEMON_FILE = "/etc/docker/daemon.json"
TOKEN = "huggingface_token.txt"
SECOND = "gha-runner-second"
SHARED = {
    "actions_runner_instances": [{"name": "second", "cards": 2}, {"name": "bmg-01", "cards": 2}],
    "runner_user_groups": "sudo",
    "runner_user_render_gid": 992,
}
LEFT_BY_A_JOB = f"""
set -e
install -D --owner={SECOND} /dev/null /var/spool/cron/crontabs/{SECOND}
install -D --owner={SECOND} /dev/null /var/spool/cron/atjobs/a0000101c6ea10
loginctl enable-linger {SECOND}
systemd-run --uid={SECOND} --unit=leftover sleep 900
"""


@pytest.fixture(scope="module")
def host(lab):
    host = lab["bmg-01"]
    host.load_image(images.WITHOUT_DRIVER)
    yield host
    host.run("docker rm --force training")


def groups(host, user):
    return set(host.run(f"id --name --groups {user}").stdout.split())


def engine(host):
    return host.run("systemctl show --property=InvocationID docker").stdout


def training_runs(host):
    return host.run("docker inspect --format '{{.State.Running}}' training").stdout == "true\n"


def test_a_runner_keeps_its_account_when_the_host_is_shared(lab, host):
    host.run("useradd --groups render alice && install -d --mode=770 --group=render /srv/data")
    lab.set_variables(host, **SHARED)
    lab.playbook("site.yml", limit=host)
    assert host.run("stat --format=%U /opt/xpuci/runners/bmg-01").stdout == "gha-runner\n"
    assert "sudo" in groups(host, "gha-runner")


def test_an_explicit_id_renumbers_render_and_its_members_keep_their_files(host):
    assert host.infra.file("/dev/dri/renderD128").gid == 992
    host.run("touch /srv/data/mine && exec 3<>/dev/dri/renderD128", user="alice")


def test_dropping_it_all_takes_back_only_what_xpuci_gave(lab, host):
    host.run(f"usermod --append --groups adm gha-runner; {LEFT_BY_A_JOB}")
    # The colleague's container happens to run under the number of the account that is about to be retired.
    host.run(f"docker run --detach --name training --user $(id --user {SECOND}) {images.WITHOUT_DRIVER} sleep 900")
    lab.set_variables(host, **dict.fromkeys(SHARED))
    lab.playbook("site.yml", limit=host)
    assert groups(host, "gha-runner") == {"gha-runner", "render", "video", "docker", "adm"}
    assert host.infra.file("/srv/data").group == "render"
    assert host.infra.file("/dev/dri/renderD128").group == "render"
    assert not host.infra.group("xpuci-former-gid").exists


def test_the_retired_account_has_only_its_home_left(host):
    assert groups(host, SECOND) == {SECOND}
    assert host.run("find /var/spool/cron /var/lib/systemd/linger -type f").stdout == ""
    assert not host.infra.service("leftover").is_running
    assert not host.exists(f"/home/{SECOND}/{TOKEN}")
    assert host.exists(f"/home/{SECOND}/.cache/huggingface")
    assert training_runs(host)


def test_without_live_restore_a_default_waits_and_a_wish_is_refused(lab, host):
    host.write(DAEMON_FILE, '{"live-restore": false}')
    host.run("systemctl reload docker")
    before = engine(host)
    said = lab.refusal("site.yml", "--tags=docker", limit=host, variables={"docker_daemon_options": {"mtu": 1400}})
    assert "a restart would stop containers that are not xpuci's (training)" in said
    assert host.read(DAEMON_FILE) == '{"live-restore": false}'
    assert "Docker is not restarted" in lab.playbook("site.yml", "--tags=docker", limit=host).text
    assert json.loads(host.read(DAEMON_FILE))["live-restore"] is False
    assert engine(host) == before


def test_with_live_restore_a_container_outlasts_the_restart_and_no_password_shows(lab, host):
    host.write(DAEMON_FILE, '{"proxies": {"http-proxy": "http://admin:hunter2@localhost:9", "no-proxy": "*"}}')
    options, before = {"proxies": {"https-proxy": "http://ci:hunter3@localhost:9"}}, engine(host)
    lab.set_variables(host, docker_daemon_options=options)
    run = lab.playbook("site.yml", "--tags=docker", "-vvv", "--diff", limit=host)
    lab.set_variables(host, docker_daemon_options=None)
    assert engine(host) != before
    assert training_runs(host)
    assert "+proxies.https-proxy: (hidden)" in run.output
    assert "hunter" not in run.output + host.run("journalctl --all --output=verbose").stdout
