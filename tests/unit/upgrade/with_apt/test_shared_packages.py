"""Packages and sources that other people add, need or change beside xpuci's set."""

import pytest

from lab.stack_host import OURS, RUNTIME, THEIRS, remove
from lab.vendors.deb import Package
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec.work import Work
from plugins.module_utils.xpuci.upgrade import installation


def test_a_driver_that_arrives_between_preparing_and_install_is_not_replaced(host):
    plan = host.prepare().plan
    host.add_ppa()
    host.install(RUNTIME)
    with pytest.raises(XpuciError, match=f"Someone else has installed .*{RUNTIME} {THEIRS}"):
        installation.install([plan], Apt())
    assert host.versions()[RUNTIME] == THEIRS


def test_a_driver_that_someone_puts_over_ours_is_neither_repaired_away_nor_removed(host):
    host.provision()
    host.add_ppa()
    host.install(RUNTIME)
    before = host.versions()
    with pytest.raises(XpuciError, match="level_zero_replace_existing"):
        host.prepare()
    assert "someone has installed" in remove(stack=True).left[0]
    assert host.versions() == before


def test_a_driver_that_someone_put_over_ours_comes_back_with_the_loader_that_it_used(host):
    host.provision()
    host.add_ppa()
    host.install(RUNTIME)
    before = host.versions()
    host.provision(consent=True)
    remove(stack=True)
    assert host.versions() == before


@pytest.mark.parametrize(("route", "version"), [("release", OURS), ("distro", "25.10.1")])
def test_a_vendors_source_with_no_driver_stays_on_and_gives_us_no_package(host, route, version):
    text = host.add_ppa().read_text()
    assert host.preflight(level_zero_route=route).problems == []
    host.provision(level_zero_route=route, level_zero_version="" if route == "distro" else OURS)
    assert host.versions()[RUNTIME] == version
    assert host.add_ppa().read_text() == text


def test_a_source_that_someone_adds_later_changes_nothing_on_a_rerun(host):
    host.provision()
    host.add_ppa()
    assert not host.plan().is_due
    prepared = host.prepare()
    assert prepared.plan is None
    assert prepared.work == Work()


def test_the_ppa_route_uses_the_admins_source_for_the_ppa_even_with_consent(host):
    host.add_ppa()
    before = host.snapshot()["files"]
    host.provision(level_zero_route="ppa", level_zero_version="", consent=True)
    assert host.versions()[RUNTIME] == THEIRS
    assert host.snapshot()["files"] == before


def test_a_loader_that_other_software_brought_moves_forward_unasked_and_goes_back_with_the_stack(host):
    host.install("hwloc libze1=1.10")
    host.run("apt-mark auto libze1")
    before = host.snapshot()
    assert host.preflight().problems == []
    host.provision()
    remove()
    assert host.versions()["libze1"] == "1.20"
    remove(stack=True)
    assert host.snapshot() == before


def test_a_loader_is_not_moved_back_unasked(host):
    host.add_ppa()
    host.install("libze1")
    assert "libze1 1.28" in host.preflight().problems[0]


def test_a_held_loader_is_not_moved_unasked(host):
    host.install("libze1=1.10")
    host.run("apt-mark hold libze1")
    assert "`apt-mark unhold libze1`" in host.preflight().problems[0]


def test_a_package_of_ours_that_someones_software_has_come_to_need_stays(host):
    host.provision()
    host.install("hwloc")
    assert remove(stack=True).left == ["libze1 1.20: hwloc cannot do without it"]
    assert host.versions().keys() == {"gpg", "ca-certificates", "g++", "hwloc", "libze1"}
    assert host.holds() == []


def test_a_way_back_that_would_remove_someones_software_is_not_taken(host):
    host.install("libze1=1.10")
    host.provision()
    host.publish("tools", Package("profiler", "1", relations={"Depends": "libze1 (>= 1.20)"}))
    host.install("profiler")
    assert remove(stack=True).left == ["the driver: profiler cannot do without it"]
    assert "profiler" in host.versions()


def test_a_plain_removal_keeps_a_set_that_replaced_nothing_and_says_so(host):
    host.provision()
    before = host.snapshot()
    assert "xpuci_remove_stack" in remove().left[0]
    assert host.snapshot() == before
