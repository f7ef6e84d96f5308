"""A host that a colleague is using is provisioned, upgraded and given back. Snapshots show what happened to it."""

import json
from fnmatch import fnmatch

import pytest

from lab import colleague, images, jobs, snapshot
from lab.engine import GUEST
from lab.vendors.catalogue import GOOD, NEW
from lab.waiting import wait_for

DRIVER = "libze-intel-gpu1"
LABELS = ["sglang-bmg"]
# What level_zero_replace_existing consents to: the driver's packages with their holds, marks and files, and its source.
DRIVER_SET = ["* libze*", "* libig*", "* intel-opencl-icd", f"content {colleague.SOURCE}"]
# The file gets keys that it lacked. A test of its own shows that the colleague's keys keep their values.
ADDED_KEYS = [f"content {colleague.DAEMON_FILE}"]


@pytest.fixture(scope="module")
def host(lab):
    return lab["bmg-01"]


@pytest.fixture(scope="module")
def before(lab, host):
    colleague.move_in(lab, host)
    colleague.crowd_disk(host)
    found = colleague.belongings(host)
    assert found[f"unit {colleague.PROGRAM}"] != "0"
    assert " running " in found["container /database"]
    assert found[f"hold {DRIVER}"] == "held"
    assert found["group render"] != "992"
    assert {name.split()[-1] for name in found if name.startswith("image ")} >= {"thesis:draft", "<none>:<none>"}
    return found


def disturbed(before, host, allowed=()):
    changes = snapshot.disturbed(before, colleague.belongings(host))
    return {name: states for name, states in changes.items() if not any(fnmatch(name, it) for it in allowed)}


def test_without_consent_the_play_names_what_it_found_and_changes_nothing(lab, host, before):
    said = lab.refusal("site.yml")
    for words in ("Nothing was changed", colleague.DRIVER_VERSION, colleague.SOURCE, "thesis:draft", "card open"):
        assert words in said
    for choice in ("level_zero_replace_existing", "preinstalled"):
        assert choice in said
    assert colleague.belongings(host) == before
    assert not host.exists("/var/lib/xpuci")


def test_the_plan_names_first_what_the_colleague_would_notice(lab, host, before):
    said = lab.playbook("site.yml", "--check", "--diff", variables={"level_zero_replace_existing": True}).output
    first_section = said.partition("Plan for bmg-01:\n")[2].partition("  Other changes:")[0]
    assert first_section.startswith("  Other users of the host would notice:")
    assert "Docker only reloads its settings" in first_section
    assert f"{DRIVER} {colleague.DRIVER_VERSION}" in first_section
    assert "Docker is not restarted" in said
    assert colleague.PROXY_PASSWORD not in said
    assert colleague.belongings(host) == before


def test_with_no_room_the_runner_stays_offline_and_only_the_driver_was_replaced(lab, host, before):
    lab.set_variables(level_zero_replace_existing=True)
    said = lab.refusal("site.yml", "--diff")
    assert f"The disk under {colleague.DOCKER_DISK} has 0.0 GiB free, and job_cycle_min_free_gib asks for 10" in said
    assert colleague.PROXY_PASSWORD not in said
    assert host.version(DRIVER) == f"{GOOD.name}-0"
    assert lab.github.runner("bmg-01").status == "offline"
    assert disturbed(before, host, DRIVER_SET + ADDED_KEYS) == {}


def test_dockers_settings_keep_their_values(host):
    settings = json.loads(host.read(colleague.DAEMON_FILE))
    assert settings["live-restore"] is False
    assert colleague.PROXY_PASSWORD in settings["proxies"]["https-proxy"]
    assert colleague.PROXY_PASSWORD not in host.run("journalctl --output cat | grep -v '^time='").stdout


def test_with_room_a_job_opens_the_cards_under_the_hosts_own_group(lab, host):
    colleague.enlarge_disk(host)
    host.run("xpuci resume")
    opens = f"docker run --rm --user 4242 $(xpuci docker-args) {images.WITHOUT_DRIVER} sh -c ': 3<>/dev/dri/renderD128'"
    build = f"printf 'FROM {images.WITHOUT_DRIVER}\\nRUN echo job >/result\\n' | docker build --tag from-a-job -"
    job = lab.github.run(LABELS, [opens, build])
    assert job.result == "succeeded", job.log


def test_a_crowded_disk_costs_only_the_jobs_image_and_the_log_names_it(host, before):
    host.wait_for_state("listening")
    colleague.crowd_disk(host)
    host.wait_for_state("quarantined", reason=colleague.DOCKER_DISK)
    wait_for(lambda: not host.run("docker images --quiet from-a-job").stdout, "the job's image to go")
    assert "from-a-job" in host.run("journalctl --unit xpuci-runner@bmg-01").stdout
    assert disturbed(before, host, DRIVER_SET + ADDED_KEYS) == {}
    colleague.enlarge_disk(host)
    host.run("xpuci resume")


def test_an_upgrade_of_our_own_set_needs_no_consent_and_disturbs_no_more(lab, host, before):
    lab.set_variables(level_zero_replace_existing=None, level_zero_version=NEW.name)
    with jobs.survives(lab, host, LABELS):
        upgrade = lab.start_playbook("playbooks/upgrade.yml")
        wait_for(lambda: host.runner()["drains"] or not upgrade.running, "the upgrade's drain", timeout=600)
    upgrade.wait()
    assert host.version(DRIVER) == f"{NEW.name}-0"
    assert disturbed(before, host, DRIVER_SET + ADDED_KEYS) == {}


def test_no_damaged_file_of_this_well_used_host_ends_in_a_traceback_or_is_written_over(host):
    # A supervisor that runs renews its metrics, which are only derived from the other files.
    host.run("xpuci drain --owner repairs && systemctl stop xpuci-runner@bmg-01")
    result = json.loads(host.run("python3 -", stdin=(GUEST / "damage.py").read_bytes(), timeout=800).stdout)
    host.run("systemctl start xpuci-runner@bmg-01 && xpuci resume --owner repairs")
    host.wait_for_state("listening")
    assert {"drains.json", "previous.json", "bmg-01.json"} <= {name.split("/")[-1] for name in result["files"]}
    assert result["faults"] == []


@pytest.mark.parametrize("limit", [None, "!some-other-host"])
def test_removal_needs_its_hosts_named(lab, limit):
    assert "--limit" in lab.refusal("playbooks/remove.yml", limit=limit)
    assert lab.github.runner("bmg-01")


def test_a_check_of_the_removal_changes_nothing_and_says_what_it_would_give_back(lab, host):
    provisioned = colleague.belongings(host)
    said = lab.playbook("playbooks/remove.yml", "--check", limit=host).text
    assert DRIVER in said.partition("would give back")[2]
    assert colleague.belongings(host) == provisioned
    assert lab.github.runner("bmg-01")


def test_removal_gives_back_all_that_was_replaced_though_the_repository_has_dropped_it(lab, host, before):
    lab.mirror.hide("/ppa/*.deb")
    said = lab.playbook("playbooks/remove.yml", limit=host).text
    assert lab.github.runner("bmg-01") is None
    assert disturbed(before, host) == {}
    assert not host.exists("/home/gha-runner/huggingface_token.txt")
    for named in (DRIVER, colleague.SOURCE, colleague.DAEMON_FILE, "/home/gha-runner"):
        assert named in said


def test_removal_of_the_stack_keeps_the_compiler_that_was_there_and_lists_what_it_left(lab, host, before):
    said = lab.playbook("playbooks/remove.yml", limit=host, variables={"xpuci_remove_stack": True}).text
    after = colleague.belongings(host)
    assert snapshot.disturbed(before, after) == {}
    assert not any(map(host.exists, ("/opt/xpuci", "/var/lib/xpuci", "/var/cache/xpuci")))
    left = [name.split(maxsplit=1) for name in snapshot.added(before, after)]
    assert [name for kind, name in left if kind not in ("package", "mark") and "gha-runner" not in name] == []
    assert [name for kind, name in left if kind == "package" and name not in said] == []
    assert [name for kind, name in left if kind == "member"] == []
