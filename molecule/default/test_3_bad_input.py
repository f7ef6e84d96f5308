"""One new host meets each fault in turn. Each ends in a clear error, and the last run finishes the job."""

import pytest
import yaml

from lab import machine
from lab.api import HostSpec
from lab.vendors.catalogue import GOOD


@pytest.fixture(scope="module")
def host(lab):
    return lab.add(HostSpec("new-01", machine.server(), {"xpuci_profile": "mooncake-xpu"}))


@pytest.mark.parametrize(
    ("token", "message"), [("ghp_wrong", "wrong or has expired"), (None, "there is no credential")]
)
def test_a_bad_token_stops_the_run_before_any_change(lab, host, token, message):
    assert message in lab.refusal("site.yml", limit=host, env={"GITHUB_TOKEN": token})
    assert not host.exists("/var/lib/xpuci")


def test_a_bad_hash(lab, host):
    sets = yaml.safe_load(lab.inventory.read_text())["all"]["vars"]["level_zero_extra_sets"]
    sets[GOOD.name][0]["sha256"] = "0" * 64
    said = lab.refusal("site.yml", "--tags=level_zero", limit=host, variables={"level_zero_extra_sets": sets})
    assert f"and {'0' * 64} is expected" in said
    assert host.version("libze-intel-gpu1") == ""


def test_a_bad_key(lab, host):
    said = lab.refusal("site.yml", "--tags=oneapi", limit=host, variables={"oneapi_key_fingerprints": "A" * 40})
    assert "Nothing was trusted" in said
    assert not host.exists("/etc/apt/sources.list.d/xpuci-oneapi.sources")


def test_an_unreachable_mirror(lab, host):
    variables = {"level_zero_release_url": "http://127.0.0.1:9"}
    assert "cannot be downloaded" in lab.refusal("site.yml", "--tags=level_zero", limit=host, variables=variables)


def test_a_held_apt_lock(lab, host):
    lock = "import os, time; os.lockf(os.open('/var/lib/dpkg/lock-frontend', os.O_RDWR), os.F_LOCK, 0); time.sleep(900)"
    host.run(f'systemd-run --unit=lock python3 -c "{lock}"')
    said = lab.refusal("site.yml", "--tags=level_zero", limit=host, variables={"xpuci_apt_lock_timeout": 1})
    host.run("systemctl stop lock")
    assert "held apt's lock" in said


def test_with_no_working_card_nothing_is_registered(lab, host):
    host.break_card("0000:1b:00.0")
    assert "Card 0000:1b:00.0 (Arc B580): the Level Zero kernel computed wrong answers" in lab.refusal(
        "site.yml", limit=host
    )
    assert lab.github.runner("new-01") is None


def test_the_next_run_finishes_with_a_bare_registration_token(lab, host):
    host.mend_cards()
    lab.playbook(
        "site.yml", limit=host, env={"GITHUB_TOKEN": None, "RUNNER_REGISTRATION_TOKEN": lab.github.registration_token()}
    )
    assert "mooncake-xpu" in lab.github.wait_for_runner("new-01").labels
