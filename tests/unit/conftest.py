import pytest
from hypothesis import settings

from xpuci import machine, ownership
from xpuci.cycle import unfinished
from xpuci.data_folder import places
from xpuci.health import moves, record, requests

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_record(tmp_path_factory, monkeypatch):
    """No test may read or write the record of the machine that runs it."""
    monkeypatch.setattr(ownership, "FOLDER", tmp_path_factory.mktemp("state") / "owned")
    monkeypatch.setattr(places, "LINKS", tmp_path_factory.mktemp("links"))
    monkeypatch.setattr(unfinished, "FOLDER", tmp_path_factory.mktemp("unfinished"))


@pytest.fixture(autouse=True)
def own_machine(tmp_path_factory, monkeypatch):
    """Nor its stamp, nor the files that say which machine it is."""
    root = tmp_path_factory.mktemp("machine")
    monkeypatch.setattr(machine, "ROOT", root)
    monkeypatch.setattr(machine, "STAMP", root / "machine.json")


@pytest.fixture(autouse=True)
def own_health(tmp_path_factory, monkeypatch):
    """Nor what its checks have found."""
    folder = tmp_path_factory.mktemp("health")
    monkeypatch.setattr(record, "FOLDER", folder / "records")
    monkeypatch.setattr(requests, "FOLDER", folder / "requests")
    monkeypatch.setattr(moves, "SEEN_SINCE_BOOT", folder / "cards-seen")
