"""A runner with no card never gets every card."""

import argparse
import json
from functools import partial

import pytest

from lab import machine
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cli import docker_args
from plugins.module_utils.xpuci.cycle import cdi, state
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.hardware import container_access, pci
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.accounts import Account
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat
from plugins.plugin_utils.inventory import seats
from plugins.plugin_utils.inventory.runners import RunnerSettings

TWO = machine.server(machine.b580, 2)
FIRST, SECOND = (card.address for card in TWO.cards)


def runner(name, **share):
    return RunnerSettings(name, Account(name, name), **share)


@pytest.fixture
def flags(tmp_path, monkeypatch, capsys):
    """What `xpuci docker-args` prints in a job of the runner `b`."""
    monkeypatch.setattr(pci, "find_cards", partial(pci.find_cards, tmp_path))
    monkeypatch.setattr(config, "load", partial(config.load, tmp_path / "host.json"))
    monkeypatch.setattr(container_access, "DRI", tmp_path)
    monkeypatch.setattr(container_access, "docker_flags", partial(container_access.docker_flags, dri=tmp_path))
    monkeypatch.setattr(paths, "CYCLE_RECORDS", tmp_path / "runners")
    monkeypatch.setenv(config.NAME_VARIABLE, "b")

    def run(cards, mask, hardware=TWO):
        machine.write(hardware, tmp_path)
        host = HostConfig(cards=(FIRST, SECOND), seats=(Seat("a", "a", (FIRST,)), Seat("b", "b", cards)))
        (tmp_path / "host.json").write_text(json.dumps({"schema": 1, **host.to_json()}))
        monkeypatch.setenv("ZE_AFFINITY_MASK", mask)
        parser = argparse.ArgumentParser()
        docker_args.add_arguments(parser)
        docker_args.run(parser.parse_args([]))
        return capsys.readouterr().out.split()

    return run


@pytest.mark.parametrize("wish", [{"cards": 1}, {"numa_node": 1}], ids=str)
def test_a_runner_that_is_left_no_card_has_an_empty_share(wish):
    assigned, _ = seats.assign([runner("a", cards=1), runner("b", **wish)], {FIRST: 0}, [0, 1], [])
    assert assigned[1].cards == ()


def test_a_cpu_hosts_runner_on_a_numa_node_is_stored_as_before():
    assigned, _ = seats.assign([runner("a", numa_node=0)], {}, [0], [])
    assert assigned[0].cards is None


def test_a_container_gets_the_jobs_own_mask(flags):
    assert "--env=ZE_AFFINITY_MASK=1" in flags((SECOND,), "1")


@pytest.mark.parametrize("cards", [(), None], ids=["empty", "as release 0.1.0 stored it"])
def test_a_runner_with_no_card_gets_no_flags(flags, cards):
    with pytest.raises(XpuciError, match="b has none of this host's cards"):
        flags(cards, "")


def test_a_job_that_emptied_its_mask_gets_the_checked_one(flags):
    state.write_record("b", state.RunnerRecord(affinity_mask="1"))
    assert "--env=ZE_AFFINITY_MASK=1" in flags((SECOND,), "")


def test_with_no_mask_known_there_are_no_flags(flags):
    with pytest.raises(XpuciError, match="its mask is not known"):
        flags((SECOND,), "")


def test_the_number_of_a_lost_card_is_not_passed_on(flags):
    with pytest.raises(XpuciError, match=f"Card {SECOND} of b is gone"):
        flags((SECOND,), "1", TWO.without(SECOND))


def test_a_runner_with_no_card_loses_its_cdi_device(tmp_path, monkeypatch):
    machine.write(TWO, tmp_path)
    monkeypatch.setattr(pci, "find_cards", partial(pci.find_cards, tmp_path))
    monkeypatch.setattr(paths, "CDI_SPECS", tmp_path)
    monkeypatch.setattr(paths, "CARD_LINKS", tmp_path / "by-path")
    paths.cdi_spec("b").write_text("{}")
    cdi.publish("b", ())
    assert not paths.cdi_spec("b").exists()


def test_links_that_cannot_be_deleted_are_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "CDI_SPECS", tmp_path)
    monkeypatch.setattr(paths, "CARD_LINKS", tmp_path)
    (tmp_path / "b").write_text("")
    with pytest.raises(NotADirectoryError):
        cdi.withdraw("b")
