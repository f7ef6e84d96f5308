"""A host's whole life under the apt, dpkg, Python, sudo and coreutils that Ubuntu 26.04 brings."""

import os

import pytest

from lab import tools
from lab.cache import CHECKOUT
from lab.vendors import signing
from lab.vendors.catalogue import GOOD, NEW, NEXT_COMPILER

# No variable names it: it comes as a dependency of the runtime, in one exact version.
DEPENDENCY = "libigc2"
FIRMWARE = "firmware-intel-graphics"
ONEAPI_RING = "/etc/apt/keyrings/xpuci-oneapi.gpg"


@pytest.fixture
def host(lab):
    return lab["xpu-01"]


def holds(host):
    return host.run("apt-mark showhold").stdout.split()


def test_the_host_has_the_new_userland(host):
    assert host.run("dpkg --compare-versions $(dpkg-query -W -f '${Version}' apt) ge 3.3", check=False).returncode == 0
    assert int(host.run("python3 -c 'import sys; print(sys.version_info.minor)'").stdout) >= 14
    assert "uutils" in host.run("install --version").stdout
    assert "sudo-rs" in host.run("sudo --version 2>&1").stdout
    assert "authentication is required" in host.run("sudo -n true", user="admin", check=False).stderr


def test_a_job_runs_and_may_use_sudo(lab):
    job = lab.github.run(["mooncake-xpu"], ['echo "sudo gives $(sudo id -un)"'])
    assert job.result == "succeeded"
    assert "sudo gives root" in job.log


def test_the_oldest_ansible_gives_the_sudo_password(lab):
    oldest = tools.folder(tools.OLDEST_ANSIBLE)
    environment = {"PYTHONPATH": oldest, "PATH": f"{oldest}/bin:{os.environ['PATH']}"}
    run = lab.playbook("xpuci.runners.resume", "-vv", env=environment)
    assert "[core 2.16." in run.output
    assert run.recap["xpu-01"].ok > 0


@pytest.mark.parametrize(("password", "message"), [("wrong", "Incorrect sudo password"), ("", "Missing sudo password")])
def test_a_bad_sudo_password_is_named(lab, password, message):
    variables = {"ansible_become_password": password}
    assert message in lab.refusal("playbooks/resume.yml", variables=variables)


def test_an_upgrade_moves_a_held_dependency(lab, host):
    assert DEPENDENCY in holds(host)
    lab.playbook("playbooks/upgrade.yml", variables={"level_zero_omix_release": "0.4.0"})
    assert host.version("libze-intel-gpu1").startswith(NEW.name)
    assert host.version(DEPENDENCY).endswith("omix0.4.0")
    assert DEPENDENCY in holds(host)


def test_a_rollback_moves_it_back(lab, host):
    lab.playbook("playbooks/rollback.yml")
    assert host.version("libze-intel-gpu1").startswith(GOOD.name)
    assert host.version(DEPENDENCY).endswith("omix0.3.0")
    assert DEPENDENCY in holds(host)


def test_a_key_that_expires_later_stops_only_what_needs_the_repository(lab, host):
    key = signing.expired_key("oneapi")
    host.write(ONEAPI_RING, key)
    host.write("/srv/expired.gpg", key)
    variables = {"oneapi_key_url": "file:///srv/expired.gpg"}
    rerun = lab.playbook("site.yml", "--tags=oneapi", variables=variables)
    assert rerun.changed_tasks == []
    assert "expired on" in rerun.text

    # As on a host that last heard from the repository before the new compiler came out.
    host.run("rm /var/lib/apt/lists/*oneapi*")
    said = lab.refusal("site.yml", "--tags=oneapi", variables=variables | {"oneapi_version": NEXT_COMPILER})
    assert "add it to oneapi_key_fingerprints" in said.partition("apt's sources have no")[2]


def test_removal_waits_for_dpkgs_lock_and_leaves_the_admins_hold(lab, host):
    assert host.version(FIRMWARE)
    host.run(f"apt-mark hold {FIRMWARE}")
    # The first to meet this lock is dpkg, below apt-mark.
    lock = "import os, time; os.lockf(os.open('/var/lib/dpkg/lock-frontend', os.O_RDWR), os.F_LOCK, 0); time.sleep(900)"
    host.run(f'systemd-run --unit=lock python3 -c "{lock}"')
    variables = {"xpuci_remove_stack": True}
    said = lab.refusal("playbooks/remove.yml", limit=host, variables=variables | {"xpuci_apt_lock_timeout": 1})
    host.run("systemctl stop lock")
    assert "has held apt's lock" in said

    lab.playbook("playbooks/remove.yml", limit=host, variables=variables)
    assert lab.github.runner("xpu-01") is None
    assert host.version("libze-intel-gpu1") == ""
    assert holds(host) == [FIRMWARE]


def test_a_package_that_the_admin_holds_is_not_moved(lab, host):
    host.run("apt-get install --yes libze1/trixie && apt-mark hold libze1")
    before = host.version("libze1")
    assert "`apt-mark unhold libze1`" in lab.refusal("site.yml", "--tags=level_zero")
    assert host.version("libze1") == before
    assert "libze1" in holds(host)


def test_a_developer_joins_the_docker_group_and_keeps_their_environment(host):
    host.run("useradd developer && echo 'developer ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/developer")
    host.write("/srv/checkout/scripts/set-up.sh", (CHECKOUT / "scripts/set-up.sh").read_text())
    script = '#!/bin/bash\n. "$(dirname "$0")/set-up.sh"\nneed_docker\necho "$https_proxy|$1|$(id -nG)"\nexit 7\n'
    host.write("/srv/checkout/scripts/try", script, mode=0o755)
    command = "/srv/checkout/scripts/try 'two words'"
    done = host.run(command, user="developer", env={"https_proxy": "it's kept"}, stdin=b"y\n", check=False)
    assert done.stdout == "it's kept|two words|developer docker\n"
    assert done.returncode == 7
