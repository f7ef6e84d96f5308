"""A rerun reloads systemd, which puts everyone's edited units into effect, only for the sake of the runners' units."""

from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import paths, process
from plugins.module_utils.xpuci.cycle import stop_timeout
from plugins.module_utils.xpuci.provision import files

UNITS = [paths.runner_unit("a"), paths.runner_unit("b")]


@pytest.fixture
def systemd(host_root, monkeypatch):
    systemd = SimpleNamespace(changed=[], is_outdated=False)

    def show(argv, **_):
        units = [word for word in argv[2:] if not word.startswith("--")]
        answers = ["yes" if systemd.is_outdated or unit in systemd.changed else "no" for unit in units]
        return SimpleNamespace(stdout="\n\n".join(answers) + "\n")

    paths.RUNNER_UNIT_TEMPLATE.parent.mkdir(parents=True, exist_ok=True)
    paths.RUNNER_UNIT_TEMPLATE.touch()
    monkeypatch.setattr(process, "run", show)
    return systemd


def test_none_is_owed_for_units_that_systemd_has_read(systemd):
    assert not files.is_reload_owed(UNITS)


@pytest.mark.parametrize("unit", UNITS)
def test_one_is_owed_for_a_unit_that_changed_since(systemd, unit):
    systemd.changed.append(unit)
    assert files.is_reload_owed(UNITS)


def test_none_is_owed_because_someone_enabled_another_unit_without_one(systemd):
    systemd.is_outdated = True
    assert not files.is_reload_owed(UNITS)


def test_none_is_owed_for_the_drop_in_by_which_a_stop_waits_for_a_job(systemd):
    stop_timeout._write_drop_in("a", 100)
    systemd.changed.append(UNITS[0])
    assert not files.is_reload_owed(UNITS)
