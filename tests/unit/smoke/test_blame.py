"""Only a fault that may be the card's own leads to a reset, or to the advice to replace it."""

import contextlib
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci.cycle import gate, reset
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.hardware.pci import Card
from plugins.module_utils.xpuci.process import Result
from plugins.module_utils.xpuci.smoke import blame, gpu
from plugins.module_utils.xpuci.smoke.answer import digest
from plugins.module_utils.xpuci.smoke.transcript import Transcript
from plugins.module_utils.xpuci.spec import checks

CARD = Card("0000:1b:00.0", 0xE20B, "xe", render_node="renderD128")
LISTED = f"@device card={CARD.address}\n@listed\n"
NOT_THE_CARDS = {
    "no permission": Result(1, "@error call=zeInit code=0x70010000\n", ""),
    "no compiler": Result(1, f"{LISTED}@error call=zeModuleCreate code=0x70020000\n", ""),
    "no loader": Result(127, "", "error while loading shared libraries: libze_loader.so.1"),
    "no addresses": Result(0, "@device card=0000:00:00.0\n@listed\n@done\n", ""),
    "small BAR": Result(0, "@listed\n@done\n", f"WARNING: Small BAR detected for device {CARD.address}"),
}
THE_CARDS = {
    "lost": Result(1, f"{LISTED}@error call=zeCommandListAppendLaunchKernel code=0x70000001\n", ""),
    "hung": Result(None, "", ""),
    "left out": Result(0, "@listed\n@done\n", ""),
    "a neighbour's BAR": Result(0, "@listed\n@done\n", "WARNING: Resizable BAR not detected for device 0000:3b:00.0"),
}


def failure(outcome, dri, check=checks.KERNEL):
    return blame.failure(check, CARD, "it failed", Transcript(outcome, 0, 60), dri)


@pytest.fixture
def resets(monkeypatch, tmp_path):
    def after(outcome):
        done = []
        monkeypatch.setattr(gate.pci, "find_cards", lambda: [CARD])
        monkeypatch.setattr(gate.locks, "idle_host", lambda: contextlib.nullcontext(True))
        monkeypatch.setattr(reset, "reset", done.append)
        runner = SimpleNamespace(cards=[CARD.address], settings=SimpleNamespace(reset_cards=True))
        gate.reset_failed_cards(runner, SimpleNamespace(resets=0), Report([failure(outcome, tmp_path)]), print)
        return done

    return after


@pytest.mark.parametrize("case", NOT_THE_CARDS)
def test_a_fault_of_the_software_or_the_firmware_spares_the_card(case, resets, tmp_path):
    assert "replace" not in failure(NOT_THE_CARDS[case], tmp_path).remedy
    assert resets(NOT_THE_CARDS[case]) == []


@pytest.mark.parametrize("case", THE_CARDS)
def test_any_other_fault_is_put_down_to_the_card(case, resets, tmp_path):
    assert failure(THE_CARDS[case], tmp_path).remedy == checks.HARDWARE_REMEDY
    assert resets(THE_CARDS[case]) == [CARD]


def test_a_card_that_only_sycl_cannot_find_is_spared(tmp_path):
    assert blame.clears_the_card(failure(THE_CARDS["left out"], tmp_path, checks.SYCL))


@pytest.mark.parametrize(
    ("tiles", "fault"), [([1, 1], None), ([2], None), ([1], "found 1 of the card's 2 tiles")], ids=str
)
def test_a_card_must_show_all_its_tiles_in_whatever_shape(tiles, fault):
    lines = [f"@device card=a id={0x0BD5} tiles={count}\n@answer card=a wrong=0 digest={digest(0)}" for count in tiles]
    transcript = Transcript(Result(0, "\n".join([*lines, "@done"]), ""), 0, 60)
    assert gpu._kernel_fault(Card("a", 0x0BD5), transcript) == fault


def test_a_driver_that_does_not_load_is_named_and_spares_the_card(tmp_path):
    (tmp_path / "libtorn.so").write_text("torn")
    cause = blame.unloadable_driver({}, None, str(tmp_path / "libtorn.so"))
    finding = blame.failure(checks.KERNEL, CARD, "it failed", Transcript(THE_CARDS["left out"], 0, 60), tmp_path, cause)
    assert "libtorn.so" in finding.summary
    assert blame.clears_the_card(finding)


def test_a_library_that_loads_is_no_excuse():
    assert blame.unloadable_driver({}, None, "libm.so.6") is None


def test_a_sycl_runtime_that_crashes_before_it_reaches_the_card_spares_it(tmp_path):
    assert blame.clears_the_card(failure(Result(-7, "", ""), tmp_path, checks.SYCL))
