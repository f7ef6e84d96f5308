"""Which packages are held under the DKMS driver. Marking only changes the table that stands for dpkg's database."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from lab import planning
from plugins.module_utils.xpuci import packages
from plugins.module_utils.xpuci.packages import Package
from plugins.module_utils.xpuci.provision import holds, kernel_holds
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.plugin_utils.plan import stack

FOLLOWERS = {"linux-image-generic", "linux-headers-generic", "linux-image-generic-hwe-24.04"}
OTHERS = {"linux-image-6.8.0-51-generic", "linux-image-unsigned-6.8.0-50-generic", "linux-libc-dev", "linux-firmware"}


@pytest.fixture
def apt(monkeypatch):
    held = set()
    admins = set()
    monkeypatch.setattr(holds, "own", lambda: held - admins)
    monkeypatch.setattr(
        packages, "require_installed", lambda: {name: Package("1", name in held, True) for name in FOLLOWERS | OTHERS}
    )
    marks = {"hold": held.update, "unhold": held.difference_update}
    return SimpleNamespace(held=held, admins=admins, mark=lambda state, names: marks[state](names))


def test_only_the_packages_that_follow_the_newest_kernel_are_held_and_only_once(apt):
    assert set(kernel_holds.ensure(True, apt)) == FOLLOWERS
    assert apt.held == FOLLOWERS
    assert kernel_holds.ensure(True, apt) == []


def test_the_admins_own_hold_outlasts_ours(apt):
    apt.held.add("linux-image-generic")
    apt.admins.add("linux-image-generic")
    kernel_holds.ensure(True, apt)
    kernel_holds.ensure(False, apt)
    assert apt.held == {"linux-image-generic"}


def test_the_plan_names_each_hold_and_sets_none(apt):
    max_card = replace(planning.B580, device_id=0x0BD5)
    work = stack.kernel_holds_work(
        planning.host(cards=[max_card], installed=Installed.of(packages.require_installed()))
    )
    assert {change.text.split()[0] for change in work.changes} == FOLLOWERS
    assert apt.held == set()
