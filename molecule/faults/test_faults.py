"""Each fault fails `xpuci smoke`, which names the card and the cause, and still judges the other cards."""

import json
import xml.etree.ElementTree as ET

import pytest

from lab import images, jobs, machine

CARDS = machine.addresses(4)
SICK = CARDS[1]
LOADER = "/usr/lib/x86_64-linux-gnu/libze_loader.so.1"


def having(report, status, check=None):
    return [it for it in report["findings"] if it["status"] == status and check in (None, it["id"])]


@pytest.fixture(scope="module")
def drained_host(lab):
    """Or the runner would load the cards after each failure, to see whether they have been mended."""
    host = lab["bmg-01"]
    host.run("xpuci drain")
    yield host
    host.run("xpuci resume")
    host.wait_for_state("listening")


@pytest.fixture
def host(drained_host):
    """Each test starts with cards that have never failed."""
    host, whole = drained_host, drained_host.machine
    yield host
    host.mend_cards()
    if host.machine != whole:
        host.set_machine(whole)
    host.run("rm -f /var/lib/xpuci/health/*.json /var/spool/xpuci/*")


def owed(host):
    return host.runner()["owed"]


def test_a_healthy_host_passes_the_full_level_and_gets_a_baseline(host):
    report = host.xpuci("smoke --level full --junit /tmp/smoke.xml --markdown /tmp/smoke.md")
    assert (report["exit"], report["status"]) == (0, "pass"), report
    for check in ("smoke.level-zero", "smoke.sycl", "smoke.peer-copy", "smoke.memory"):
        assert [it["device"] for it in having(report, "pass", check)] == CARDS
    assert len(report["facts"]["measurements"]) == 16
    assert json.loads(host.read("/var/lib/xpuci/baselines/bmg-01.json"))["schema"] == 1
    assert len(ET.fromstring(host.read("/tmp/smoke.xml")).findall(".//testcase")) == len(report["findings"])
    assert "host-to-card" in host.read("/tmp/smoke.md").replace("\\", "")


@pytest.mark.parametrize(
    ("fault", "level", "check", "cause"),
    [
        ("wrong", "quick", "smoke.level-zero", "computed wrong answers"),
        ("lost", "quick", "smoke.level-zero", "the device was lost"),
        ("hang", "quick", "smoke.level-zero", "hung: no answer in 10 s"),
        ("crash", "standard", "smoke.level-zero", "crashed: Segmentation fault"),
        ("wedged", "standard", "smoke.level-zero", "did not find the device"),
        ("peer", "standard", "smoke.peer-copy", "arrive corrupt"),
        ("memory", "full", "smoke.memory", "bad reads"),
    ],
)
def test_a_faulty_card_is_named(host, fault, level, check, cause):
    host.break_card(SICK, fault)
    report = host.xpuci(f"smoke --level {level} --timeout 10")
    [failure] = having(report, "fail")
    assert (report["exit"], failure["id"], failure["device"]) == (1, check, SICK)
    assert cause in failure["summary"]
    assert {it["device"] for it in having(report, "pass", "smoke.level-zero")} >= set(CARDS) - {SICK}
    assert owed(host) == {SICK: level}


def test_cards_that_only_work_alone_fail(host):
    for card in CARDS:
        host.break_card(card, "together")
    report = host.xpuci("smoke")
    assert report["exit"] == 1
    assert [it["id"] for it in having(report, "fail")] == ["smoke.together"], report


def test_a_slow_card_is_a_warning_against_the_baseline(host):
    host.break_card(SICK, "slow")
    [warning] = having(host.xpuci("smoke --level full"), "warn")
    assert SICK in warning["evidence"]


def test_a_missing_card(host):
    host.set_machine(host.machine.without(SICK))
    report = host.xpuci("smoke")
    assert [(it["id"], it["device"]) for it in having(report, "fail")] == [
        ("card.present", SICK),
        ("smoke.count", SICK),
    ]


def test_a_missing_group_fails_although_root_asks(host):
    host.run("gpasswd --delete gha-runner render")
    report = host.xpuci("smoke")
    host.run("gpasswd --add gha-runner render")
    cause, *symptoms = having(report, "fail")
    assert cause["id"] == "access.user"
    assert "needs the group render" in cause["summary"]
    assert [it["device"] for it in symptoms] == CARDS
    assert "needs the group render" in having(host.xpuci("status"), "fail", "card.verdict")[0]["summary"]


def test_a_missing_loader(host):
    host.run(f"mv {LOADER} /root/")
    report = host.xpuci("smoke")
    host.run(f"mv /root/libze_loader.so.1 {LOADER}")
    [cause] = having(report, "fail")
    assert cause["summary"] == "The host lacks the Level Zero loader (libze1)."
    assert owed(host) == {}, "no card was tried"


@pytest.mark.parametrize(
    "environment",
    [{"ZE_ENABLE_NULL_DRIVER": 1}, {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}, {"ZE_AFFINITY_MASK": "9"}],
    ids=str,
)
def test_a_null_driver_a_cpu_fallback_and_no_device_never_pass(host, environment):
    report = host.xpuci("smoke", user="gha-runner", env=environment)
    assert report["exit"] == 1
    assert not having(report, "pass", "smoke.sycl")
    assert not having(host.xpuci("status"), "fail"), "a user's environment marks no card"


def test_jobs_cannot_alter_the_cached_programs(host):
    assert host.run("find /var/cache/xpuci /usr/local/bin/xpuci /etc/xpuci -writable", user="gha-runner").stdout == ""


def test_an_image_is_judged_by_its_own_driver(lab, host):
    for image in (images.WITH_DRIVER, images.WITHOUT_DRIVER):
        host.load_image(image)
    report = host.xpuci(f"smoke --level quick --image {images.WITH_DRIVER} --image {images.WITHOUT_DRIVER}")
    assert [it["device"] for it in having(report, "pass", "smoke.image")] == CARDS, report
    assert [images.WITHOUT_DRIVER in it["summary"] for it in having(report, "fail")] == [True] * 4
    assert f"--image {images.WITHOUT_DRIVER}" in having(host.xpuci("status"), "fail", "card.verdict")[0]["remedy"]
    lab.playbook("playbooks/site.yml", "--tags", "smoke")
    assert owed(host) == {}, "the inventory does not list that image"


@pytest.mark.parametrize("flags", ["--expect-gpus 9", "--image xpuci-lab/Mistyped"])
def test_an_admins_odd_flags_mark_no_card(host, flags):
    assert host.xpuci(f"smoke --level quick {flags}")["exit"] != 0
    assert not having(host.xpuci("status"), "fail")


def test_a_card_that_misses_only_an_admins_shorter_limit_is_not_marked(host):
    """A healthy card would not do: on an idle machine it answers within the moment of grace that any limit has."""
    host.break_card(SICK, "hang")
    report = host.xpuci("smoke --level quick --timeout 0.001")
    assert SICK in [it["device"] for it in having(report, "fail") if "hung" in it["summary"]], report
    assert not having(host.xpuci("status"), "fail")


def lasting(report):
    """Free space changes from moment to moment, and a bundle leaves out the reason for a runner's state."""
    return [it["status"] if it["id"] in ("host.disk", "runner.state") else it for it in report["findings"]]


def test_a_bundle_replays_the_kernels_word_and_holds_no_secret(host):
    host.log_kernel(f"xe {SICK}: [drm] *ERROR* CRITICAL: Xe has declared device {SICK} as wedged.")
    live = host.xpuci("doctor")
    assert [(it["id"], it["device"]) for it in having(live, "fail")] == [("card.health", SICK)]
    host.run("cd /tmp && xpuci bundle bundle.tar.gz && tar -xf bundle.tar.gz", env={"GITHUB_TOKEN": "ghp_secret"})
    replay = host.xpuci("doctor --root /tmp/xpuci-bundle", user="nobody")
    assert lasting(replay) == lasting(live)
    assert host.run("grep -rlE 'ghp_secret|rsaparams' /tmp/xpuci-bundle", check=False).stdout == ""
    host.log_kernel(f"[drm] Initialized xe 1.1.0 for {SICK} on minor 2")
    assert host.xpuci("doctor")["exit"] == 0, "a fault that was cured must not count"


def test_verify_changes_nothing_and_leaves_a_busy_card_alone(lab, host, tmp_path):
    variables = {"fleet_report_folder": str(tmp_path)}
    host.run("xpuci resume")
    with jobs.survives(lab, host, ["sglang-bmg"]):
        # A kernel on this card would fail the run.
        host.break_card(SICK)
        assert host.xpuci("smoke")["exit"] == 3
        run = lab.playbook("playbooks/verify.yml", variables=variables)
        host.mend_cards()
    assert run.changed == 0
    assert "smoke.busy" in (tmp_path / "fleet.json").read_text()
    host.wait_for_state("listening")
    host.break_card(SICK)
    assert f"bmg-01 FAIL smoke.level-zero Card {SICK}" in lab.refusal("playbooks/verify.yml", variables=variables)
    host.wait_for_state("quarantined", reason=SICK)
