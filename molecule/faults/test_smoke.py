"""`xpuci smoke` gives each runner its own cards, and blames no card for a fault that lies elsewhere."""

import json
import shlex

import pytest

from lab import images, machine
from lab.machine import Machine, a770, b580, igpu, max1550
from lab.vendors.drivers import CPU_DEVICE

A, B, C = machine.addresses(3)
USER = "gha-runner"
MIXED = Machine((a770(A), b580(B)))
# Long enough for healthy cards on a busy test machine.
PATIENCE = "--timeout 10"


def having(report, status, check="smoke."):
    return [it for it in report["findings"] if it["status"] == status and it["id"].startswith(check)]


def devices(report, status, check="smoke."):
    return [it["device"] for it in having(report, status, check)]


def smoke(host, arguments, cards=None, environment=None, damage=":", launcher="", **settings):
    """Check a runner with these cards. Only this command sees its settings and mounts: the real runner is unmoved."""
    seat = {"name": "trial", "user": USER, "cards": cards}
    config = {"schema": 1, "cards": [card.address for card in host.machine.cards], "seats": [seat], **settings}
    host.write("/tmp/trial/host.json", json.dumps(config))
    host.write("/tmp/trial/environments.json", json.dumps({"schema": 1, "runners": {"trial": environment or {}}}))
    mounts = "for file in /tmp/trial/*; do mount --bind $file /etc/xpuci/${file##*/}; done"
    for folder in ("/var/lib/xpuci/health", "/var/lib/xpuci/metrics", "/var/lib/xpuci/baselines", "/var/spool/xpuci"):
        mounts += f"; mkdir -p {folder}; mount -t tmpfs none {folder}"
    script = f"{mounts}; {damage}; {launcher} xpuci smoke {arguments} --json"
    done = host.run(f"unshare --mount bash -ec {shlex.quote(script)}", check=False)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def host(lab):
    host = lab["bmg-01"]
    whole = host.machine
    host.mend_cards()
    yield host
    host.mend_cards()
    if host.machine != whole:
        host.set_machine(whole)


@pytest.mark.parametrize(
    ("hardware", "environment", "card", "mask"),
    [
        (MIXED, {}, A, "0"),
        (MIXED, {}, B, "1"),
        (Machine((igpu("0000:00:02.0"), b580(A), b580(B))), {"ZE_ENABLE_PCI_ID_DEVICE_ORDER": "1"}, A, "1"),
        (Machine((max1550(A), max1550(B))), {"ZE_FLAT_DEVICE_HIERARCHY": "COMPOSITE"}, B, "1"),
        (Machine((max1550(A), max1550(B))), {"ZE_FLAT_DEVICE_HIERARCHY": "composite"}, B, "2,3"),
    ],
    ids=["older-family", "newer-family", "integrated-first", "whole-cards", "misspelt-hierarchy"],
)
def test_a_runners_mask_shows_its_own_card(host, hardware, environment, card, mask):
    host.set_machine(hardware)
    report = smoke(host, "--level quick", [card], environment)
    assert report["status"] == "pass", report
    assert report["facts"]["affinity_mask"] == mask


@pytest.mark.parametrize(("first", "mask"), [(A, "1"), (B, "1,2")], ids=["whole", "in-tiles"])
def test_a_max_beside_another_family_gets_its_mask_in_either_shape(host, first, mask):
    host.set_machine(Machine((a770(A), max1550(B))))
    host.list_first(first)
    report = smoke(host, "--level quick", [B])
    assert report["status"] == "pass", report
    assert report["facts"]["affinity_mask"] == mask


@pytest.mark.parametrize(("fault", "mask"), [("wedged", "0"), ("no-start", "1"), ("hang-at-start", "1")])
def test_a_neighbours_broken_card_does_not_stop_a_runner(host, fault, mask):
    host.break_card(A, fault)
    report = smoke(host, f"--level quick {PATIENCE}", [B])
    assert report["status"] == "pass", report
    assert report["facts"]["affinity_mask"] == mask


def test_one_runner_can_have_two_families(host):
    host.set_machine(Machine((b580(A), a770(B), b580(C))))
    report = smoke(host, "--level full")
    assert report["status"] == "pass", report
    assert devices(report, "pass", "smoke.sycl") == [A, B, C]
    assert devices(report, "pass", "smoke.peer-copy") == [A, C]


def test_an_image_numbers_the_cards_as_the_runner_does(host):
    host.set_machine(Machine((igpu("0000:00:02.0"), b580(A), b580(B))))
    host.load_image()
    report = smoke(host, f"--level quick --image {images.WITH_DRIVER}", [A], {"ZE_ENABLE_PCI_ID_DEVICE_ORDER": "1"})
    assert devices(report, "pass", "smoke.image") == [A], report


def test_an_images_own_numbering_is_overruled(host):
    host.set_machine(Machine((igpu("0000:00:02.0"), b580(A), b580(B))))
    host.load_image()
    change = "--change 'ENV ZE_ENABLE_PCI_ID_DEVICE_ORDER=1'"
    host.run(f"docker create --name seed {images.WITH_DRIVER} && docker commit {change} seed ordered && docker rm seed")
    report = smoke(host, "--level quick --image ordered", [A])
    host.run("docker rmi ordered")
    assert devices(report, "pass", "smoke.image") == [A], report


def test_a_runtime_that_never_lowers_the_count_of_devices_passes(host):
    host.break_card(A, "old-count")
    report = smoke(host, "--level quick")
    assert report["status"] == "pass", report


def test_a_second_opencl_runtime_for_the_cpu_passes(host):
    host.write("/etc/OpenCL/vendors/second.icd", f"{CPU_DEVICE}/libintelocl.so\n")
    report = smoke(host, "--expect-gpus 0")
    host.run("rm /etc/OpenCL/vendors/second.icd")
    assert having(report, "pass", "smoke.sycl"), report


def test_a_card_that_hangs_the_drivers_start_is_blamed_alone(host):
    host.set_machine(machine.server(b580, 2))
    host.break_card(B, "hang-at-open")
    report = smoke(host, PATIENCE)
    assert devices(report, "fail") == [B], report
    assert devices(report, "pass", "smoke.level-zero") == [A]


def test_a_neighbours_card_that_hangs_under_any_mask_stops_the_runner_but_spares_its_card(host):
    host.break_card(A, "hang-at-open")
    report = smoke(host, PATIENCE, [B])
    assert [it["id"] for it in having(report, "fail")] == ["smoke.together"], report
    assert devices(report, "fail") == [None]


def test_a_runners_own_card_that_has_no_number_is_named(host):
    host.break_card(A, "wedged")
    report = smoke(host, "--level quick", [A, B])
    assert devices(report, "fail") == [A], report
    assert devices(report, "pass", "smoke.level-zero") == [B]


def test_a_mask_that_is_no_number_blames_no_card(host):
    report = smoke(host, "--level quick", environment={"ZE_AFFINITY_MASK": "all"})
    assert devices(report, "fail") == [None], report
    assert "ZE_AFFINITY_MASK" in having(report, "fail")[0]["summary"]


def test_a_missing_graphics_compiler_is_no_reason_to_replace_a_card(host):
    host.run("mv /usr/local/lib/libigc.so.2 /root/")
    report = smoke(host, "--level quick", [A])
    host.run("mv /root/libigc.so.2 /usr/local/lib/")
    [failure] = having(report, "fail")
    assert "0x70020000" in failure["summary"]
    assert "replace" not in failure["remedy"]


def test_a_small_bar_is_no_reason_to_replace_a_card(host):
    host.set_machine(host.machine.changed(B, bar_bytes=256 * machine.MIB))
    [failure] = having(smoke(host, "--level quick"), "fail")
    assert failure["device"] == B
    assert "Resizable BAR" in failure["remedy"]


def test_a_card_without_its_link_is_no_reason_to_replace_it(host):
    link = f"/dev/dri/by-path/pci-{B}-render"
    host.run(f"mv {link} /dev/")
    report = smoke(host, "--level quick")
    host.run(f"mv /dev/pci-{B}-render {link}")
    [failure] = having(report, "fail")
    assert link in failure["summary"]
    assert "replace" not in failure["remedy"]


def test_a_busy_cards_memory_is_tested_in_part(host):
    host.break_card(A, "busy")
    report = smoke(host, "--level full", [A])
    assert report["status"] == "warn", report
    assert having(report, "warn", "smoke.memory")[0]["summary"] == "Only 12 of 64 MiB could be tested."


def test_copies_that_fail_only_when_large_are_found(host):
    host.break_card(B, "peer-large")
    assert devices(smoke(host, "", [A, B, C]), "fail", "smoke.peer-copy") == [B]


def test_copies_between_cards_can_be_waived(host):
    host.break_card(B, "peer")
    report = smoke(host, "--level full", [A, B], waived=["smoke.peer-copy"])
    assert report["status"] == "pass", report
    assert "smoke_waived_checks" in having(report, "skip", "smoke.peer-copy")[0]["summary"]
    assert "card-to-card" not in [it["metric"] for it in report["facts"]["measurements"]]


def full(folder):
    return f"mount -t tmpfs -o size=4k none {folder}; head -c 4096 /dev/zero >{folder}/filler"


def replaced(file, text):
    return f"echo '{text}' >/tmp/trial-file; chmod 755 /tmp/trial-file; mount --bind /tmp/trial-file {file}"


@pytest.mark.parametrize("arguments", ["--level standard", "--expect-gpus 0"], ids=["cards", "cpu"])
def test_the_check_needs_no_room_in_tmp(host, arguments):
    report = smoke(host, arguments, [A], damage=full("/tmp"))
    assert report["status"] == "pass", report


@pytest.mark.parametrize("file", ["kernels.spv", "ze_check"])
def test_a_truncated_file_in_the_cache_is_built_again(host, file):
    report = smoke(host, "--level quick", damage=f"truncate --size=100 /var/cache/xpuci/programs/ze_check-*/{file}")
    assert report["status"] == "pass", report


TROUBLES = {
    "full cache disk": ({"damage": full("/var/cache/xpuci/programs")}, "Free some space"),
    "broken libze-dev": ({"damage": replaced("/usr/include/level_zero/ze_api.h", "#error torn")}, "ze_api.h"),
    "broken g++": ({"damage": replaced("/usr/bin/g++", "#!/bin/false")}, "`g++` fails"),
    "broken C++ header": ({"damage": replaced("/usr/include/c++/*/chrono", "#error torn")}, "chrono"),
    "no compiler": ({"damage": "mount -t tmpfs none /opt/intel"}, "no icpx"),
    "huge variable": ({"environment": {"BUNDLE": "x" * 140_000}}, "BUNDLE has 140000 bytes"),
    "no process slots": ({"launcher": "prlimit --nproc=1"}, "processes"),
}


@pytest.mark.parametrize("case", TROUBLES)
def test_a_check_that_cannot_run_is_named_and_blames_no_card(host, case):
    options, words = TROUBLES[case]
    report = smoke(host, "--level quick", **options)
    assert report["status"] == "unknown", report
    [trouble] = having(report, "skip")
    assert words in f"{trouble['summary']} {trouble['evidence']} {trouble['remedy']}"
    assert trouble["device"] is None


@pytest.mark.parametrize(
    "environment", [{}, {"DOCKER_HOST": "unix:///run/none.sock"}], ids=["no registry", "no Docker"]
)
def test_an_image_that_cannot_be_had_fails_no_card(host, environment):
    report = smoke(host, "--level quick --image 127.0.0.1:1/absent", [A], environment)
    assert report["status"] == "unknown", report
    assert devices(report, "skip", "smoke.image") == [None]


def test_a_driver_that_cannot_be_loaded_is_no_reason_to_replace_a_card(host):
    driver = "/usr/lib/x86_64-linux-gnu/libze_intel_gpu.so.1"
    [failure] = having(smoke(host, "--level quick", [A], damage=replaced(driver, "torn")), "fail")
    assert "libze_intel_gpu.so.1" in failure["summary"]
    assert "replace" not in failure["remedy"]
