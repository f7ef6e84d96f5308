"""Card resets, on a tree of plain files that keep what is written to them."""

import os

import pytest

from lab import machine
from plugins.module_utils.xpuci import paths, processes, store
from plugins.module_utils.xpuci.cycle import reset
from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError
from plugins.module_utils.xpuci.hardware import pci

CARD = machine.addresses(1)[0]
DEVICE = f"{pci.DEVICES}/{CARD}"
DEBUGFS = "sys/kernel/debug/dri/1/i915_wedged"
DKMS_RESET = f"{DEVICE}/drm/card1/prelim_reset_all_gt"
FUNCTION_RESET, UNBIND, BIND = (f"{DEVICE}/{name}" for name in ("reset", "driver/unbind", "driver/bind"))
OPEN, LOCKED = "[none] integrity confidentiality", "none [integrity] confidentiality"


@pytest.fixture(autouse=True)
def only_this_process(host_root, monkeypatch):
    monkeypatch.setattr(processes, "everyone", lambda: [os.getpid()])


def host(root, model, *controls):
    machine.write(machine.server(model), root)
    for control in (FUNCTION_RESET, UNBIND, BIND, *controls):
        store.write_atomically(root / control, b"")
    [card] = pci.find_cards(root)
    return card


def written(root):
    controls = (DEBUGFS, DKMS_RESET, FUNCTION_RESET, UNBIND, BIND)
    return {name: text for name in controls if (root / name).exists() and (text := (root / name).read_text())}


def test_a_card_of_xe_is_unbound_reset_and_bound_again(tmp_path):
    reset.reset(host(tmp_path, machine.b580), tmp_path)
    assert written(tmp_path) == {UNBIND: CARD, FUNCTION_RESET: "1", BIND: CARD}


@pytest.mark.parametrize(
    ("model", "lockdown", "controls", "writes"),
    [
        (machine.max1550, OPEN, [DEBUGFS, DKMS_RESET], {DEBUGFS: "-1"}),
        (machine.max1550, LOCKED, [DEBUGFS, DKMS_RESET], {DKMS_RESET: "1"}),
        (machine.max1550, OPEN, [DKMS_RESET], {DKMS_RESET: "1"}),
        (machine.a770, OPEN, [DEBUGFS], {DEBUGFS: "-1"}),
        (machine.a770, LOCKED, [DEBUGFS], {UNBIND: CARD, BIND: CARD}),
    ],
)
def test_a_card_of_i915_is_reset_in_a_way_that_the_kernel_allows(tmp_path, model, lockdown, controls, writes):
    card = host(tmp_path, model, *controls)
    store.write_atomically(tmp_path / "sys/kernel/security/lockdown", lockdown.encode())
    reset.reset(card, tmp_path)
    assert written(tmp_path) == writes


def test_an_unbound_card_of_i915_gets_no_function_level_reset(tmp_path):
    card = host(tmp_path, machine.a770)
    reset.reset(pci.Card(card.address, card.device_id), tmp_path)
    assert written(tmp_path) == {BIND: CARD}


def test_the_dump_is_kept_for_root_alone(tmp_path):
    card = host(tmp_path, machine.b580)
    store.write_atomically(tmp_path / DEVICE / "devcoredump/data", b"dump")
    reset.reset(card, tmp_path)
    [dump] = paths.CRASH_DUMPS.iterdir()
    assert dump.read_bytes() == b"dump"
    assert dump.stat().st_mode & 0o777 == 0o600


def test_an_empty_error_state_is_not_kept_as_a_dump(tmp_path):
    card = host(tmp_path, machine.a770, DEBUGFS)
    (tmp_path / DEVICE / "drm/card1/error").write_text("No error state collected\n")
    reset.reset(card, tmp_path)
    assert not paths.CRASH_DUMPS.exists()


def test_a_dump_that_cannot_be_read_does_not_prevent_the_reset(tmp_path):
    card = host(tmp_path, machine.a770, DEBUGFS)
    (tmp_path / DEVICE / "drm/card1/error").mkdir()
    reset.reset(card, tmp_path)
    assert written(tmp_path) == {DEBUGFS: "-1"}


def test_a_card_in_use_is_not_reset(tmp_path):
    card = host(tmp_path, machine.b580)
    with (tmp_path / "dev/dri" / card.render_node).open(), pytest.raises(XpuciError, match="has it open"):
        reset.reset(card, tmp_path)
    assert written(tmp_path) == {}


def test_a_process_whose_files_cannot_be_read_may_be_using_the_card(tmp_path, monkeypatch):
    card = host(tmp_path, machine.b580)
    monkeypatch.setattr(processes, "PROC", tmp_path / "proc")
    store.write_atomically(tmp_path / f"proc/{os.getpid()}/status", b"State:\tS (sleeping)\n")
    with pytest.raises(CannotTellError, match=f"process {os.getpid()} cannot be read"):
        reset.reset(card, tmp_path)
    assert written(tmp_path) == {}
