"""What a job leaves behind is gone before the next, and nothing else is touched."""

import json

from lab import images, jobs
from lab.waiting import wait_for

IMAGE = images.WITHOUT_DRIVER
WORK = "/opt/xpuci/runners/one/_work"


def test_each_runner_has_its_own_user_cards_and_placement(lab, host):
    script = (
        "id -un; echo mask=$ZE_AFFINITY_MASK; source /etc/xpuci/oneapi.sh; sycl-ls 2>&1 | grep -c '^.level_zero:gpu'"
    )
    assert "gha-runner-one\nmask=0\n1\n" in lab.github.run(["one"], [script]).log
    log = lab.github.run(["two"], [script, "numactl --show", "! ls /opt/xpuci/runners/one"]).log
    assert "gha-runner-two\nmask=1,2\n2\n" in log
    assert "policy: bind" in log
    assert "Permission denied" in log
    assert "Runner two, cards: 0000:3b:00.0, 0000:5b:00.0\nVersions: kernel 6.17.0-8-generic" in log


def test_links_mounts_and_immutable_files_harm_nothing_outside(lab, host):
    host.run("mkdir -p /srv/precious && echo kept >/srv/precious/file && chmod 700 /srv/precious")
    as_root = (
        f'docker run --rm -v "$PWD":/w {IMAGE} sh -c "mkdir -p /w/root/deep; touch /w/root/deep/f; chmod -R 0 /w/root"'
    )
    with jobs.survives(lab, host, ["one"], first=f"{as_root}; ln -s /srv/precious link; echo PATH=/x >{WORK}/../.env"):
        host.run(
            f"set -e; cd {WORK}; mkdir mounted; mount --bind /srv/precious mounted; ln -s /srv/precious _tool/link\n"
            "mkdir locked; touch locked/file; chattr +i locked/file locked; ln /srv/precious/file hard-link"
        )
    job = lab.github.run(["one"], [f'test -z "$(ls -A)"; test -z "$(find {WORK} ! -user gha-runner-one)"'])
    assert job.result == "succeeded", job.log
    assert (
        host.run("stat -c '%U %a' /srv/precious /srv/precious/file; cat /srv/precious/file").stdout
        == "root 700\nroot 644\nkept\n"
    )
    assert host.run(f"grep {WORK} /proc/1/mountinfo", check=False).stdout == ""


def test_leftovers_are_ended_gently_and_others_containers_stay(lab, host):
    host.run(f"docker run --detach --init --name admins {IMAGE} sleep 900; install -d -m 777 /srv/out")
    gentle = "trap 'echo gently >/srv/out/{}; exit' TERM; while :; do sleep 0.1; done"
    leave = [
        f'docker run --detach --name left -v /srv/out:/srv/out {IMAGE} bash -c "{gentle.format("container")}"',
        f'env -u RUNNER_TRACKING_ID setsid bash -c "{gentle.format("process")}" >/dev/null 2>&1 &',
    ]
    with jobs.survives(lab, host, ["two"], first=f"docker run --detach --name neighbours {IMAGE} sleep 900"):
        assert lab.github.run(["one"], leave).result == "succeeded"
        wait_for(lambda: "left" not in host.run("docker ps --all").stdout, "the container to go")
        host.wait_for_state("listening", "one")
        assert host.run("docker ps --format '{{.Names}}' | sort").stdout == "admins\nneighbours\n"
    assert host.run("cat /srv/out/container /srv/out/process").stdout == "gently\ngently\n"
    host.run("docker rm --force admins")


def test_a_container_job_gets_only_its_cards_from_one_option(lab, host):
    container = {"image": IMAGE, "options": "--device xpuci.io/gpu=own --user 4242"}
    # The lab has no registry, so the runner's pull is answered from the host's own images.
    host.write("/usr/local/bin/docker", '#!/bin/sh\n[ "$1" = pull ] || exec /usr/bin/docker "$@"\n', 0o755)
    script = (
        "for node in /dev/dri/by-path/*-render; do exec 3<>$node; echo opened $node; done; ls /dev/dri | grep -c render"
    )
    # The worker hands a step's variables to `docker exec` as that command's own environment.
    host.write("/srv/on-the-host.sh", "touch /tmp/sourced-on-the-host\n")
    variables = {"BASH_ENV": "/srv/on-the-host.sh", "device": "xpu", "real": "yes", "word": "mine"}
    own_variables = {"run": 'echo "got $device $real $word"', "env": variables}
    job = lab.github.run(["two"], [script, 'test -z "$ZE_AFFINITY_MASK"', own_variables], container=container)
    host.run("rm /usr/local/bin/docker")
    assert job.result == "succeeded", job.log
    assert "got xpu yes mine\n" in job.log
    assert not host.exists("/tmp/sourced-on-the-host")
    assert (
        "opened /dev/dri/by-path/pci-0000:3b:00.0-render\nopened /dev/dri/by-path/pci-0000:5b:00.0-render\n2\n"
        in job.log
    )


def test_a_full_disk_is_pruned_only_when_idle_and_then_stated(lab, host):
    cache = "/home/gha-runner-one/.cache/pip"
    host.run(f"mkdir -p {cache} && mount -t tmpfs -o size=1100m tmpfs {cache}")
    settings = host.read("/etc/xpuci/cycle.json")
    with jobs.survives(lab, host, ["two"]):
        host.run(f"fallocate -l 200M {cache}/wheel")
        host.write("/etc/xpuci/cycle.json", settings.replace('"min_free_gib": 0', '"min_free_gib": 1'))
        host.wait_for_state("quarantined", "one", reason=f"The disk under {cache} has 0.9 GiB free")
        assert host.exists(f"{cache}/wheel"), "nothing may be pruned while a job runs"
    host.wait_for_state("listening", "one")
    assert not host.exists(f"{cache}/wheel")
    host.write("/etc/xpuci/cycle.json", settings)
    host.run(f"umount {cache}")


def _build(name, base=IMAGE):
    return f"printf 'FROM {base}\\nRUN echo {name} >/a\\nRUN echo >/b\\n' | docker build --quiet --tag {name} -"


def test_a_crowded_disk_loses_only_the_images_that_jobs_brought(lab, host):
    before = set(host.run("docker images --all --quiet").stdout.split())
    host.run(_build("from-before"))
    brought = [_build(name) for name in ("built", "retagged", "built-on", "in-use")]
    brought += [
        _build("loaded"),
        "docker save loaded >loaded.tar; docker rmi loaded; docker load <loaded.tar",
        "docker tag built built:second; docker tag from-before jobs-name",
    ]
    with jobs.survives(lab, host, ["one"], first="\n".join(brought)):
        host.run(f"{_build('meanwhile')}; docker tag retagged colleagues; {_build('on-top', 'built-on')}")
        host.run("docker create --name colleagues in-use")
    host.wait_for_state("listening", "one")
    journal = f"journalctl --unit 'xpuci-runner@*' --output cat --since @{host.run('date +%s').stdout}"
    settings = host.read("/etc/xpuci/cycle.json")
    host.run("rm -f /run/xpuci/futile-prune")
    host.write("/etc/xpuci/cycle.json", json.dumps({**json.loads(settings), "prune_above_percent": 1}))
    wait_for(lambda: "Removed the image loaded:latest" in host.run(journal).stdout, "the last image to go")
    host.write("/etc/xpuci/cycle.json", settings)
    kept = {"from-before", "jobs-name", "meanwhile", "retagged", "colleagues", "built-on", "on-top", "in-use"}
    assert set(host.run("docker images --format '{{.Repository}}' | grep -v xpuci-lab").stdout.split()) == kept
    assert "Removed the image built:latest, built:second" in host.run(journal).stdout
    assert host.run("docker ps --all --format '{{.Names}}'").stdout == "colleagues\n"
    host.run(f"docker rm colleagues; docker rmi on-top; docker rmi {' '.join(kept - {'on-top'})}")
    assert set(host.run("docker images --all --quiet").stdout.split()) <= before, "no step of a build is left"


def test_with_docker_down_processes_end_gently_and_no_drain_finishes_before_the_containers_do(lab, host):
    host.run("install -d -m 777 /srv/out")
    gentle = "trap 'echo gently >/srv/out/without-docker; exit' TERM; while :; do sleep 0.1; done"
    leave = (
        f"docker run --detach --init --name left {IMAGE} sleep 900\n"
        f'env -u RUNNER_TRACKING_ID setsid bash -c "{gentle}" >/dev/null 2>&1 &'
    )
    with jobs.survives(lab, host, ["one"], first=leave):
        host.run("systemctl stop docker.socket docker.service")
    host.wait_for_state("quarantined", "one", reason="is not finished")
    alive_once_drained = host.run(
        "{ xpuci drain --owner ops --runner one >&2 && pgrep --count --full --exact 'sleep 900'; } &\n"
        "until [ -e /var/lib/xpuci/drains.json ]; do sleep 0.1; done; sleep 1\n"
        "systemctl reset-failed docker.service; systemctl start docker.service; wait; xpuci resume --owner ops >&2"
    ).stdout
    assert host.read("/srv/out/without-docker") == "gently\n"
    assert alive_once_drained == "0\n"
