"""Healthy hosts, faults for which no public report was found, and trees that are damaged."""

import io
import json
import random
import shutil
import tarfile
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import machine
from plugins.module_utils.xpuci.cli.main import main
from plugins.module_utils.xpuci.doctor import bundle, examination
from plugins.module_utils.xpuci.doctor.probe import log

CARD = machine.addresses(1)[0]
WEDGED = "xe CARD: [drm] *ERROR* CRITICAL: Xe has declared device CARD as wedged."
HEALTHY = {
    "four B580": (machine.server(machine.b580, 4), 4),
    "eight B60": (machine.server(machine.b60, 8), 8),
    "an A770 beside an integrated GPU": (machine.Machine((machine.igpu("0000:00:02.0"), machine.a770(CARD))), 1),
    "a two-tile Max 1550": (machine.server(machine.max1550, kernel="5.15.0-119-generic"), 1),
    "a Xeon": (machine.xeon(), 0),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_host_gives_no_alarm(capture, name):
    hardware, cards = HEALTHY[name]
    host = capture(hardware)
    host.process()
    report = host.examine(expect_gpus=cards)
    assert (report.status, len(report.facts["cards"])) == ("pass", cards), host.problems()


@pytest.mark.parametrize(
    ("line", "check"),
    [
        (WEDGED, "card.health"),
        ("xe CARD: In Survivability Mode", "card.health"),
        ("xe CARD: Unable to change power state from D3cold to D0, device inaccessible", "card.health"),
        ("xe CARD: [drm] GuC firmware xe/bmg_guc_70.bin: fetch failed with error -ENOENT", "card.firmware"),
    ],
)
@pytest.mark.parametrize(
    "cure", [None, "Linux version 6.17.0-8-generic", "[drm] Initialized xe 1.1.0 for CARD on minor 1"]
)
def test_a_logged_fault_fails_only_its_card_until_it_is_cured(capture, line, check, cure):
    host = capture(machine.server(machine.b580, 2))
    host.log(line, *filter(None, [cure]))
    assert [(it.id, it.device) for it in host.examine().failures] == ([] if cure else [(check, CARD)])


def test_an_old_reset_is_forgotten(capture):
    host = capture()
    host.log("xe CARD: [drm] GT0: Engine reset: engine_class=ccs")
    host.put("proc/uptime", "200000.00 1.0")
    assert host.problems() == []


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("proc/cmdline", "ro quiet nomodeset", "xe is switched off"),
        ("etc/modprobe.d/old.conf", "blacklist xe", "xe is switched off"),
        ("var/log/kern.log", "[ 3.1] Loading of unsigned module is rejected", "Secure Boot"),
        ("etc/modprobe.d/old.conf", "blacklist i915", "has no driver."),
    ],
)
def test_an_unbound_card_gets_its_cause(capture, path, text, cause):
    host = capture(machine.server().changed(CARD, driver=None))
    host.put(path, text)
    [failure] = host.examine().failures
    assert (failure.id, cause in failure.summary) == ("card.driver", True)


@pytest.mark.parametrize(
    ("changes", "problems"),
    [
        ({"driver": "vfio-pci"}, ["fail card.driver"]),
        ({"link": (4, 2)}, ["warn card.link"]),
        ({"link": (3, 8)}, ["warn card.link"]),
        ({"link": (1, 8)}, []),
    ],
)
def test_binding_and_link(capture, changes, problems):
    assert capture(machine.server().changed(CARD, **changes)).problems() == problems


def test_missing_cards_firmware_and_nodes(capture):
    host = capture()
    assert host.problems(expect_gpus=4) == ["fail card.present"]
    (host.root / "dev/dri/renderD128").unlink()
    assert host.problems() == ["fail card.node"]
    (host.root / "lib/firmware/xe/bmg_guc_70.bin.zst").unlink()
    assert "warn card.firmware" in host.problems()


@pytest.mark.parametrize(
    ("name", "value", "fails"),
    [
        ("ZE_AFFINITY_MASK", "3", True),
        ("ZE_AFFINITY_MASK", "0", False),
        ("ZE_ENABLE_NULL_DRIVER", "1", True),
        ("ONEAPI_DEVICE_SELECTOR", "opencl:*", True),
        ("ONEAPI_DEVICE_SELECTOR", "level_zero:gpu", False),
        ("ONEAPI_DEVICE_SELECTOR", "*:gpu", False),
    ],
)
def test_variables_that_hide_cards(capture, name, value, fails):
    host = capture()
    host.process(**{name: value})
    assert host.problems() == ["fail environment.selection"] * fails


def test_the_host_around_the_cards(capture):
    host = capture(machine.server(count=0))
    host.put("run/reboot-required")
    host.put("etc/xpuci/host.json", json.dumps({"schema": 1, "cards": [], "seats": [], "require_amx": True}))
    host.observed(disks={"/": [5, 10**12]}, clock_synchronised=False, docker=[False, "refused"])
    assert host.problems() == [
        "fail host.amx",
        "fail host.disk",
        "fail host.docker",
        "warn host.clock",
        "warn host.reboot",
    ]


def test_a_stray_loader_and_an_unmet_dependency(capture):
    host = capture()
    host.library("libze_loader.so.1.8.0", "usr/local/lib")
    assert host.problems() == ["warn environment.libraries"]
    host.packages({"libze-intel-gpu1": "26.35.39758.10-0\nDepends: libc6, intel-igc-core-2 (= 2.41.9)"})
    assert "fail stack.matched" in host.problems()


def test_an_empty_tree_cannot_tell(tmp_path, capsys):
    assert main(["doctor", "--root", str(tmp_path), "--json"]) == 3
    assert {finding["status"] for finding in json.loads(capsys.readouterr().out)["findings"]} == {"skip"}


@pytest.mark.parametrize(
    "file",
    [
        "device",
        "resource",
        "current_link_width",
        "/proc/sys/kernel/osrelease",
        "/var/log/kern.log",
        "/var/lib/dpkg/status",
    ],
)
@pytest.mark.parametrize("content", [b"0x", b"\xff\xfe\x00junk"])
def test_a_garbled_file_never_passes(capture, file, content):
    host = capture()
    card = host.root / "sys/bus/pci/devices" / CARD
    (card / "uevent").unlink()
    (host.root / file[1:] if file[0] == "/" else card / file).write_bytes(content)
    assert host.examine(expect_gpus=1).status in ("unknown", "fail")


def test_random_damage_gives_no_traceback(capture):
    host, dice = capture(), random.Random(7)
    host.process()
    files = sorted(path for path in host.root.rglob("*") if path.is_file() and not path.is_symlink())
    for _ in range(60):
        file = dice.choice(files)
        whole = file.read_bytes()
        file.write_bytes(dice.choice([whole[: dice.randrange(len(whole) + 1)], dice.randbytes(40), b"9" * 5000]))
        assert host.examine().status in ("pass", "warn", "fail", "unknown")
        file.write_bytes(whole)


@given(st.lists(st.binary(max_size=80) | st.sampled_from([WEDGED.replace("CARD", CARD).encode(), b"Linux version 6"])))
def test_any_log_reads_back_from_its_excerpt(lines):
    parsed = log.parse([io.BytesIO(b"\n".join(lines))])
    again = log.parse([io.BytesIO(parsed.excerpt().encode())])
    assert again.quote(CARD, *log.Kind) == parsed.quote(CARD, *log.Kind)


def test_a_500_mb_log_is_read_in_bounded_memory():
    block = b"[ 9.1] docker0: port 1(veth0) entered blocking state".ljust(255) + b"\n"
    blocks = iter([block * 4096] * 500 + [f"[ 9.2] {WEDGED}\n".replace("CARD", CARD).encode()])
    stream = type("Stream", (), {"read": lambda self, size: next(blocks, b"")})()
    tracemalloc.start()
    parsed = log.parse([stream])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert parsed.lines(CARD, log.Kind.WEDGED)
    assert peak < 20 << 20


def test_a_bundle_replays_alike_and_holds_no_secret(capture, tmp_path):
    host = capture(machine.server(machine.b580, 2))
    host.log(WEDGED, "audit: password=hunter2")
    host.process("120", GITHUB_TOKEN="hunter2")
    host.put("etc/environment", "https_proxy=http://me:hunter2@proxy\nZE_AFFINITY_MASK=7")
    host.put("proc/cmdline", "cryptkey=hunter2 xe.force_probe=e20b")
    before = host.examine()
    bundle.write(host.root, tmp_path / "bundle.tar.gz")
    shutil.rmtree(host.root)
    with tarfile.open(tmp_path / "bundle.tar.gz") as archive:
        assert not any(b"hunter2" in archive.extractfile(it).read() for it in archive if it.isfile())
        archive.extractall(tmp_path, filter="data")
    assert len(before.failures) == 3
    assert examination.examine(tmp_path / bundle.FOLDER) == before
