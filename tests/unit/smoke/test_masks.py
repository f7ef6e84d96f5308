"""A mask is believed only when the driver confirms it, and it means the same in a container."""

import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import planning
from plugins.module_utils.xpuci.hardware import container_access
from plugins.module_utils.xpuci.hardware.pci import Card
from plugins.module_utils.xpuci.hardware.variables import HIERARCHY
from plugins.module_utils.xpuci.process import Result
from plugins.module_utils.xpuci.smoke import answer, image, numbering, smoke_run
from plugins.module_utils.xpuci.smoke.target import MASK, Target
from plugins.module_utils.xpuci.smoke.transcript import Transcript
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat

B580, MAX_1550 = 0xE20B, 0x0BD5


class Driver:
    """`numbered` has the address behind each number, and None for a card that has a number but does not start."""

    def __init__(self, numbered):
        self.numbered, self.masks = numbered, []

    def list_under(self, mask):
        self.masks.append(mask)
        allowed = {int(entry) for entry in mask.split(",")}
        shown = [address for number, address in enumerate(self.numbered) if address and number in allowed]
        listing = "".join(f"@device card={address}\n" for address in reversed(shown))
        return Transcript(Result(0, f"{listing}@done\n", ""), 0, 60)


def test_a_healthy_host_needs_one_question_which_starts_only_the_runners_cards():
    driver = Driver(["a", "b", "c"])
    assert numbering.find({"b", "c"}, ["a", "b", "c"], 3, driver.list_under) == {1: "b", 2: "c"}
    assert driver.masks == ["1,2"]


@given(st.lists(st.sampled_from(["a", "b", "c", None]), max_size=6), st.sets(st.sampled_from("abc"), min_size=1))
def test_whatever_the_numbering_the_mask_shows_the_runners_cards_and_no_other(numbered, own):
    driver = Driver(numbered)
    numbers = numbering.find(own, ["a", "b", "c"], 6, driver.list_under)
    assert {numbered[number] for number in numbers} == own & set(numbered)
    assert "" not in driver.masks


@pytest.mark.parametrize(("hierarchy", "addresses"), [("COMPOSITE", ["b"]), ("composite", ["b", "b"])])
def test_the_guess_skips_a_card_without_a_node_and_spells_as_the_driver_does(hierarchy, addresses):
    cards = [Card("a", B580), Card("b", MAX_1550, render_node="renderD128")]
    assert numbering.likely(cards, {HIERARCHY: hierarchy}) == addresses


def test_every_tile_and_every_other_gpu_may_hold_a_number():
    assert numbering.upper_bound([Card("a", B580), Card("b", MAX_1550)], render_nodes=3) == 4


@pytest.mark.parametrize("mask", ["", "default", "0", "0,1", "0, 1", "0.1,2.0", "3,"])
def test_a_mask_of_numbers_is_run(mask):
    assert smoke_run.unfit_environment({MASK: mask}) is None


@pytest.mark.parametrize("mask", ["all", "none", ",0", "0,,1", "0,x", " ", "9" * 30])
def test_a_mask_that_would_abort_the_driver_blames_no_card(mask):
    assert smoke_run.unfit_environment({MASK: mask}).device is None


@given(st.text("0123456789,. x", max_size=12))
def test_each_entry_of_a_readable_mask_starts_with_a_number(mask):
    if mask and numbering.is_readable(mask):
        assert all(re.match(r" *\d", entry) for entry in mask.removesuffix(",").split(","))


def test_a_container_gets_the_numbering_with_the_mask(tmp_path):
    flags = container_access.docker_flags("1", {HIERARCHY: "COMPOSITE", "TOKEN": "secret"}, tmp_path)
    assert [flag for flag in flags if flag.startswith("--env")] == [
        "--env=ZE_AFFINITY_MASK=1",
        "--env=ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE",
        "--env=ZE_ENABLE_PCI_ID_DEVICE_ORDER",
    ]


def test_without_a_mask_an_image_keeps_its_own_numbering(tmp_path):
    assert not [
        flag for flag in container_access.docker_flags(None, {HIERARCHY: "FLAT"}, tmp_path) if flag.startswith("--env")
    ]


def test_the_public_configuration_has_the_numbering_and_no_other_variable():
    host = HostConfig(seats=(Seat("r", "u", environment={HIERARCHY: "COMPOSITE", "TOKEN": "secret"}),))
    assert host.with_environments({}).seats[0].environment == {HIERARCHY: "COMPOSITE"}


def test_the_inventorys_hierarchy_is_spelt_as_the_driver_needs():
    [runner] = planning.settings(actions_runner_environment={HIERARCHY: " Composite"}).runners
    assert runner.environment == {HIERARCHY: "COMPOSITE"}


def test_an_image_that_sees_another_runners_card_fails(monkeypatch, tmp_path):
    def run(_image, _flags, _command, seed, _target):
        said = f"@device card=a\n@device card=b\n@answer card=a wrong=0 digest={answer.digest(seed)}\n@done\n"
        return Transcript(Result(0, said, ""), seed, 60)

    monkeypatch.setattr(image, "_run", run)
    target = Target(None, Seat("r", "u", ("a",)), None, {}, ("a",), 2, False, 60)
    tools = SimpleNamespace(build=lambda _: tmp_path / "ze_check")
    card_checks = SimpleNamespace(target=target, tools=tools, cards=[Card("a", B580)], environment={MASK: "0,1"})
    [finding] = image.on_cards("old", card_checks)
    assert finding.status == "fail"
    assert "shows b, which is not its own" in finding.summary
