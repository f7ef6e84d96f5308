import shutil

import pytest

from lab.stack_host import (
    Host,
)
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.provision import foreign_stack
from plugins.module_utils.xpuci.upgrade import grub


@pytest.fixture
def host(host_root, tmp_path, monkeypatch):
    if not shutil.which("apt-get"):
        pytest.skip("needs apt")
    monkeypatch.setattr(grub, "FOLDER", host_root / "boot/grub")
    monkeypatch.setattr(paths, "COMPILER_LINK", tmp_path / "compiler")
    monkeypatch.setattr(foreign_stack, "BUILT_HEADER", tmp_path / "ze_api.h")
    made = Host(tmp_path).stand_in(monkeypatch)
    made.install("gpg ca-certificates g++")
    return made


@pytest.fixture
def in_use(host):
    """Someone holds a newer driver from the PPA. Return how the host looks."""
    host.add_their_driver()
    return host.snapshot()
