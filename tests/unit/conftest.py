import importlib
import os
import pkgutil
import pwd
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from plugins.module_utils.xpuci import data_places, machine, ownership, paths, processes, store
from plugins.module_utils.xpuci.cycle import stop_timeout, unfinished
from plugins.module_utils.xpuci.health import moves, record, requests
from plugins.module_utils.xpuci.spec import config, cycle_settings

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def _own_paths():
    """All of `paths`, and each other module's constant whose path has xpuci's name in it."""
    package = sys.modules[paths.__package__]
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if found.name.endswith("__main__"):
            continue
        module = importlib.import_module(found.name)
        for name, value in vars(module).items():
            if isinstance(value, Path) and (module is paths or _is_own(value)):
                yield module, name, value


def _is_own(path):
    is_source = path.is_relative_to(Path(__file__).parents[2])
    return path == stop_timeout.RUNTIME_UNITS or ("xpuci" in str(path) and not is_source)


_OWN_PATHS = list(_own_paths())


@pytest.fixture(autouse=True)
def own_record(tmp_path_factory, monkeypatch):
    """No test may read or write the record of the machine that runs it."""
    monkeypatch.setattr(ownership, "FOLDER", tmp_path_factory.mktemp("state") / "owned")
    monkeypatch.setattr(data_places, "LINKS", tmp_path_factory.mktemp("links"))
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


@pytest.fixture
def host_root(own_record, own_machine, own_health, tmp_path_factory, monkeypatch):
    """An empty folder that stands for `/`: every path of xpuci's own lies below it, whichever module holds it."""
    # Not tmp_path itself: that holds the test's name, and a socket's path may have only 107 bytes.
    root = tmp_path_factory.mktemp("host")
    for module, name, path in _OWN_PATHS:
        monkeypatch.setattr(module, name, root / path.relative_to("/"))
    return root


@pytest.fixture
def me():
    return pwd.getpwuid(os.getuid()).pw_name


@pytest.fixture
def provision(host_root, me, monkeypatch):
    """Write the settings as site.yml does. By default it is a CPU host without Docker, whose one runner is `one`."""
    monkeypatch.delenv(config.NAME_VARIABLE, raising=False)

    def write(host=None, **settings):
        host = host or config.HostConfig(docker=False, seats=(config.Seat("one", me),))
        store.save(paths.HOST_CONFIG, config.SCHEMA, host.to_json())
        options = {"idle_check_seconds": 3600, "stop_grace_seconds": 1, "prune_above_percent": 100, "min_free_gib": 0}
        options |= {"caches": [], "reset_cards": False, "path": [], "started_hooks": [], "completed_hooks": []}
        store.save(paths.CYCLE_SETTINGS, cycle_settings.SCHEMA, options | {"policy": None} | settings)
        return host

    return write


@pytest.fixture
def spawn(monkeypatch):
    """Start a real process that counts as a member of `control_group`. No other process is in any."""
    children, groups = [], {}
    monkeypatch.setattr(processes, "control_group", lambda pid: groups.get(pid, ""))

    def start(argv, control_group="", **options):
        children.append(child := subprocess.Popen(argv, **options))
        groups[child.pid] = f"0::/system.slice/{control_group}\n"
        return child

    yield start
    for child in children:
        child.kill()
        child.communicate()


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Put a script on PATH. The function that this returns lists the arguments of each call so far."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")

    def install(name, script=""):
        calls = folder / f"{name}.calls"
        calls.touch()
        (folder / name).write_text(f'#!/bin/bash\necho "$*" >>{calls}\n{script}\n')
        (folder / name).chmod(0o755)
        return lambda: calls.read_text().splitlines()

    return install
