"""Each way of getting xpuci does its job outside the checkout. Lab hosts have no internet, only a mirror."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from lab import conda, tools
from lab.cache import CHECKOUT
from lab.github import API_TOKEN

KNOWN_GOOD, UNPROVEN = "/var/lib/xpuci/stack/known-good.json", "/var/lib/xpuci/stack/unproven.json"
SOMEONES_PLAYBOOK = """
- hosts: xpu-01
  become: true
  gather_facts: false
  roles:
    - role: xpuci.runners.level_zero
"""


def run(*command, **options):
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=600, check=True, **options
    ).stdout


def send(host, folder, destination):
    host.run(f"mkdir -p {destination} && tar -x -C {destination}", stdin=run("tar", "-c", "-C", folder, "."))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the checkout as it is now."""
    folder = tmp_path_factory.mktemp("repository")
    run(
        "bash", "-c", 'git ls-files -zco --exclude-standard | tar -c --null -T - | tar -x -C "$0"', folder, cwd=CHECKOUT
    )
    run(
        "bash",
        "-ec",
        "git init -q; git add .; git -c user.name=lab -c user.email=lab@example.org commit -qm All",
        cwd=folder,
    )
    return folder


@pytest.fixture(scope="module")
def from_tarball(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    run("ansible-galaxy", "collection", "build", repository, cwd=folder)
    run(
        "ansible-galaxy",
        "collection",
        "install",
        "--offline",
        "--force",
        "-p",
        ".",
        *folder.glob("*.tar.gz"),
        cwd=folder,
    )
    return folder


def test_one_role_works_alone_in_someone_elses_playbook(lab, from_tarball):
    (from_tarball / "theirs.yml").write_text(SOMEONES_PLAYBOOK)
    lab.playbook("theirs.yml", cwd=from_tarball, env={"ANSIBLE_COLLECTIONS_PATH": from_tarball})
    host = lab["xpu-01"]
    assert "libze-intel-gpu1" in host.run("apt-mark showhold").stdout.split()
    assert not any(map(host.exists, ("/usr/local/bin/xpuci", "/var/lib/xpuci/drains.json")))
    assert not host.exists(KNOWN_GOOD)
    assert host.exists(UNPROVEN)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_tool_alone_runs_on_python_3_10(lab, repository, tmp_path, source):
    host = lab["xpu-01"]
    if source == "wheel":
        send(host, conda.environment("python-3.10", ["python=3.10"]), "/opt/python")
        run(sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", tmp_path, repository)
    tools.install(next(tmp_path.glob("*.whl"), f"git+file://{repository}"), tmp_path / "site")
    assert b"doctor" in run(tmp_path / "site/bin/xpuci", "--help", env={"PYTHONPATH": tmp_path / "site"})
    send(host, tmp_path / "site", f"/opt/{source}")
    tool = f"cd /opt/{source} && /opt/python/bin/python3.10"
    assert "the SYCL kernel computed the right answers" in host.run(f"{tool} -m xpuci smoke").stdout
    assert "It is bound to xe" in host.run(f"{tool} -m xpuci doctor").stdout
    host.run(f"{tool} -m compileall -f -q xpuci")


def test_the_tarball_provisions_a_host_with_the_oldest_ansible(lab, from_tarball):
    oldest = tools.folder(tools.OLDEST_ANSIBLE)
    environment = {
        "ANSIBLE_COLLECTIONS_PATH": from_tarball,
        "PYTHONPATH": oldest,
        "PATH": f"{oldest}/bin:{os.environ['PATH']}",
    }
    checked = lab.playbook("xpuci.runners.site", "--tags=validate", cwd=from_tarball, env=environment)
    assert "Hosts checked: 1" in checked.output
    done = lab.playbook("xpuci.runners.site", "-vv", cwd=from_tarball, env=environment)
    assert "[core 2.16." in done.output
    assert "level_zero" in json.loads(lab["xpu-01"].read(KNOWN_GOOD))["sets"]
    assert not lab["xpu-01"].exists(UNPROVEN)
    assert lab.github.run(["mooncake-xpu"], ["true"]).result == "succeeded"


def test_a_rerun_under_mitogen_changes_nothing(lab):
    assert lab.playbook("site.yml", env=tools.mitogen_environment()).changed_tasks == []


def test_the_git_url_provisions_the_machine_itself_with_the_newest_ansible(lab, repository, tmp_path):
    host = lab["xpu-01"]
    run("ansible-galaxy", "collection", "install", "--force", "-p", tmp_path, f"git+file://{repository}", cwd=tmp_path)
    send(host, tmp_path, "/srv/collections")
    send(host, tools.folder(tools.NEWEST_ANSIBLE, "--python-version=3.13"), "/srv/ansible")
    inventory = yaml.safe_load(lab.inventory.read_text())
    inventory["runners"]["hosts"]["xpu-01"] |= {"ansible_connection": "local", "actions_runner_name": "local-01"}
    host.write("/srv/hosts.yml", yaml.safe_dump(inventory))
    environment = {
        "PYTHONPATH": "/srv/ansible",
        "ANSIBLE_COLLECTIONS_PATH": "/srv/collections",
        "GITHUB_TOKEN": API_TOKEN,
    }
    host.run("chmod -R a+rX /srv")
    environment["LANG"] = "C.UTF-8"
    site = "python3 -m ansible playbook -i /srv/hosts.yml xpuci.runners.site"
    command = f"set -o pipefail; {{ {site} --tags=validate && {site}; }} </dev/null 2>&1 | cat"
    done = host.run(command, user="admin", env=environment, timeout=900)
    assert "DEPRECATION" not in done.stdout
    assert lab.github.run(["mooncake-xpu"], ["true"]).runner == "local-01"


def test_the_acceptance_tests_pass_on_a_provisioned_host(lab, tmp_path):
    environment = {**os.environ, "XPUCI_HOST": f"-F {lab.ssh.config} xpu-01", "XPUCI_REPORTS": str(tmp_path)}
    assert b" passed" in run("pytest", "tests/hardware", cwd=CHECKOUT, env=environment)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "bundle.tar.gz",
        "doctor.json",
        "smoke.json",
        "status.json",
    ]
