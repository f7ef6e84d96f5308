"""What makes Intel's driver miss a card, what hides a card's slot, and what the doctor itself cannot see."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import machine
from plugins.module_utils.xpuci.doctor.checks import selection
from plugins.module_utils.xpuci.doctor.probe.bus import Gpu

CARD, OTHER = machine.addresses(2)
FAILS, WARNS = ["fail environment.selection"], ["warn environment.selection"]


def test_a_card_with_no_link_beside_others_is_left_out(capture):
    host = capture(machine.server(count=2))
    (host.root / f"dev/dri/by-path/pci-{OTHER}-render").unlink()
    [failure] = host.examine().failures
    assert failure.id == "card.by-path"
    assert f"Level Zero leaves out card {OTHER}" in failure.summary


def test_a_link_to_another_cards_node_fails(capture):
    host = capture(machine.server(count=2))
    link = host.root / f"dev/dri/by-path/pci-{OTHER}-render"
    link.unlink()
    link.symlink_to("../renderD128")
    assert host.problems() == ["fail card.by-path"]


def test_any_entry_of_by_path_ends_the_search_of_all_nodes(capture):
    host = capture()
    for link in (host.root / "dev/dri/by-path").iterdir():
        link.unlink()
    assert host.problems() == ["warn card.by-path"]
    (host.root / "dev/dri/by-path/platform-simple-framebuffer.0-card").symlink_to("../card0")
    assert host.problems() == ["fail card.by-path"]


@pytest.mark.parametrize("mask", ["all", "gpu0", "0,,1", ",0", "0, x", "0.x", '"0"'])
def test_a_mask_that_is_no_number_is_the_cause(capture, mask):
    host = capture(machine.server(count=2))
    host.process(ZE_AFFINITY_MASK=mask)
    [failure] = host.examine().failures
    assert "no number, so the driver aborts" in failure.summary


@pytest.mark.parametrize(
    ("model", "hierarchy", "mask", "problems"),
    [
        (machine.b580, "", "0, 1,", []),
        (machine.b580, "", "default", []),
        (machine.b580, "", "0x1", []),
        (machine.b580, "", "0x2", FAILS),
        (machine.b580, "", "-1", FAILS),
        (machine.b580, "", "1.0", []),
        (machine.max1550, "", "3", []),
        (machine.max1550, "COMPOSITE", "3", FAILS),
        (machine.max1550, "COMPOSITE", "1.1", []),
        (machine.max1550, "", "1.1", FAILS),
        (machine.max1550, "composite", "1.1", FAILS),
        (machine.max1550, "composite", "3", WARNS),
    ],
)
def test_the_mask_is_counted_in_the_hierarchy_that_the_driver_uses(capture, model, hierarchy, mask, problems):
    host = capture(machine.server(model, 2))
    host.process(ZE_FLAT_DEVICE_HIERARCHY=hierarchy, ZE_AFFINITY_MASK=mask)
    assert host.problems() == problems


def test_a_mask_that_a_start_up_file_computes_is_not_judged(capture):
    host = capture()
    host.put("etc/profile.d/gpu.sh", "export ZE_AFFINITY_MASK=$(pick-a-card)")
    assert host.problems() == []


@given(st.text("0189xX.,+- a", max_size=12) | st.text(max_size=12))
def test_a_mask_that_is_accepted_has_only_entries_with_a_digit(mask):
    if selection._mask_fault(mask, "", [Gpu(CARD, 0xE20B)]) is None and mask not in ("", "default"):
        assert all(set(entry) & set("0123456789") for entry in mask.removesuffix(",").split(","))


@pytest.mark.parametrize("claimed", [("2.5", 1), ("32.0", 16)])
def test_a_max_in_a_degraded_slot_is_seen_past_its_own_switch(capture, claimed):
    host = capture(machine.server(machine.max1550).changed(CARD, link=(5, 4)))
    for which in ("current", "max"):
        host.put(f"sys/bus/pci/devices/{CARD}/{which}_link_speed", f"{claimed[0]} GT/s PCIe")
        host.put(f"sys/bus/pci/devices/{CARD}/{which}_link_width", claimed[1])
    assert host.problems() == ["warn card.link"]


def test_a_card_whose_switch_a_hypervisor_hides_is_judged_by_its_own_link(capture):
    host = capture(machine.server(machine.max1550).changed(CARD, switch=None, link=(5, 4)))
    assert host.problems() == ["warn card.link"]


@pytest.mark.parametrize(
    "path",
    [
        "dev/dri",
        "dev/dri/by-path",
        "lib/firmware/xe",
        "run/xpuci/reboot-owed",
        "etc/xpuci",
        "etc/ld.so.conf.d",
        "var/lib/dpkg/status",
        "var/lib/xpuci/stack/known-good.json",
        f"sys/bus/pci/devices/{CARD}/resource",
        f"sys/bus/pci/devices/{CARD}/drm",
    ],
)
def test_what_cannot_be_read_is_named_and_is_neither_a_pass_nor_a_fault(capture, path):
    host = capture()
    spoilt = host.root / path
    shutil.rmtree(spoilt) if spoilt.is_dir() else spoilt.unlink(missing_ok=True)
    spoilt.parent.mkdir(parents=True, exist_ok=True)
    # A link to itself, which root cannot read either.
    spoilt.symlink_to(spoilt.name)
    report = host.examine()
    assert report.status == "unknown"
    assert host.problems() == []
    [unread] = [it for it in report.findings if it.id == "host.readable"]
    assert "/".join(path.split("/")[-2:]) in unread.evidence
