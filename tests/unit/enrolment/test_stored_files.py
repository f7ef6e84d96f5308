"""A stored file that cannot be understood gives a clear error. It is not overwritten, and GitHub loses nothing."""

import json
import shutil

import pytest

from plugins.module_utils.xpuci import machine, paths
from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError
from plugins.module_utils.xpuci.runner import leftovers

FILES = {
    "record": lambda: paths.REGISTRATIONS / "a.json",
    "origin": lambda: paths.runner_upkeep("a") / "origin.json",
    "leftovers": lambda: paths.runner_upkeep("a") / "leftovers.json",
    "stamp": lambda: machine.STAMP,
}
DAMAGE = {
    "a later schema": lambda document: document | {"schema": 2},
    "a list": lambda document: [document],
    "no fields": lambda _: {"schema": 1},
    "an unknown field": lambda document: document | {"later": 1},
    "numbers for everything": lambda document: dict.fromkeys(document, 1),
}
RECORD_DAMAGE = {
    "an id that is text": lambda record: record["registration"].update(id="../../x"),
    "another runner's name": lambda record: record["registration"].update(name="b"),
    "an unknown kind of credential": lambda record: record["credential"].update(password="secret"),
    "an identity that is not base64": lambda record: record["identity"].update({".runner": "secret!"}),
}


@pytest.fixture(autouse=True)
def listening(github, host):
    host.site(ephemeral=True)
    host.start()
    leftovers.save(host.record.registration, [])
    github.calls(reset=True)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", FILES)
def test_site_and_the_supervisor_stop_at_it(github, host, file, damage):
    path = FILES[file]()
    path.write_text(text := json.dumps(DAMAGE[damage](json.loads(path.read_text()))))
    for action in (host.site, host.start):
        with pytest.raises(CannotTellError, match=f"{path} .* It was left as it is"):
            action()
    assert path.read_text() == text
    assert github.calls() == []


@pytest.mark.parametrize("damage", RECORD_DAMAGE)
def test_a_damaged_record_is_neither_retired_nor_quoted(github, host, damage):
    path = FILES["record"]()
    record = json.loads(path.read_text())
    RECORD_DAMAGE[damage](record)
    path.write_text(json.dumps(record))
    for action in (host.remove, lambda: host.site(name="b")):
        with pytest.raises(CannotTellError, match="is damaged") as error:
            action()
        assert "secret" not in str(error.value)
    assert json.loads(path.read_text()) == record
    assert github.calls() == []


@pytest.mark.parametrize("file", ["origin", "leftovers", "stamp"])
def test_removing_the_file_and_rerunning_mends_it(github, host, file):
    FILES[file]().unlink()
    host.site(ephemeral=True)
    host.start()
    assert [runner.id for runner in github.runners()] == [host.record.registration.id]


def test_a_delete_that_fails_is_reported_and_taken_up_by_the_next_run(github, host, monkeypatch):
    def refuse(path, **_):
        raise PermissionError(1, "Operation not permitted", str(path))

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "rmtree", refuse)
        with pytest.raises(XpuciError, match="could not all be deleted"):
            host.remove()
    host.remove()
    assert not paths.runner_upkeep("a").exists()
    assert github.runners() == []
