"""A file that cannot be read is an error that names it, and never a host without the thing."""

import shutil

import pytest

from lab import machine
from plugins.module_utils.xpuci import packages
from plugins.module_utils.xpuci.errors import CannotTellError
from plugins.module_utils.xpuci.hardware import cpu, pci
from plugins.module_utils.xpuci.provision import kernels

CARD = f"{pci.DEVICES}/{machine.addresses(1)[0]}"


@pytest.fixture
def root(tmp_path):
    machine.write(machine.server(), tmp_path)
    return tmp_path


def spoil(path):
    """A link to itself, which root cannot read either."""
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(path.name)


@pytest.mark.parametrize(
    ("reader", "path"),
    [
        (pci.find_cards, f"{CARD}/vendor"),
        (pci.find_cards, f"{CARD}/device"),
        (pci.find_cards, f"{CARD}/numa_node"),
        (pci.find_cards, f"{CARD}/drm"),
        (pci.find_cards, str(pci.DEVICES)),
        (cpu.flags, "proc/cpuinfo"),
        (cpu.numa_nodes, "sys/devices/system/node"),
        (cpu.numa_nodes, "sys/devices/system/node/node0/cpulist"),
        (packages.installed, str(packages.DPKG_STATUS)),
    ],
)
def test_an_unreadable_file_is_named(root, reader, path):
    spoil(root / path)
    with pytest.raises(CannotTellError, match=f"{path} cannot be read"):
        reader(root)


def test_an_unknown_kernel_is_an_error(root):
    (root / "proc/sys/kernel/osrelease").unlink()
    with pytest.raises(CannotTellError, match="osrelease cannot be read"):
        kernels.read([], root)


def test_a_garbled_id_is_not_a_missing_card(root):
    (root / CARD / "device").write_text("")
    with pytest.raises(CannotTellError, match="should hold a PCI id"):
        pci.find_cards(root)


def test_a_host_without_sysfs_is_not_a_host_without_cards(tmp_path):
    with pytest.raises(CannotTellError, match="Mount sysfs"):
        pci.find_cards(tmp_path)


def test_a_machine_without_a_pci_bus_has_no_cards(tmp_path):
    (tmp_path / "sys/bus/vmbus").mkdir(parents=True)
    assert pci.find_cards(tmp_path) == []


def test_a_device_that_was_just_unplugged_is_gone(root):
    shutil.rmtree((root / CARD).resolve())
    assert pci.find_cards(root) == []


def test_a_kernel_without_numa_has_cards_on_no_node(root):
    (root / CARD / "numa_node").unlink()
    shutil.rmtree(root / "sys/devices/system/node")
    assert [card.numa_node for card in pci.find_cards(root)] == [None]
    assert cpu.numa_nodes(root) == {}
