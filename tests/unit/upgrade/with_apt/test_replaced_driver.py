"""A driver that was replaced with consent comes back, also after an install that fails."""

import shutil

import pytest

from lab.stack_host import (
    NEXT,
    OURS,
    PPA,
    RUNTIME,
    THEIRS,
    damage,
    remove,
)
from lab.vendors import repository
from lab.vendors.deb import Package
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import package_claims
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.upgrade import deb_cache, give_back, installation


@pytest.mark.parametrize("stack", [False, True])
def test_a_replaced_driver_comes_back_with_holds_marks_and_source_after_its_repository_dropped_it(host, in_use, stack):
    host.provision(consent=True)
    assert host.versions()[RUNTIME] == OURS
    assert b"# deb" in host.snapshot()["files"]["ubuntu.list"]
    host.add_ppa("26.50.1")
    # Our own set needs no consent, and the upgrade tidies the deb cache.
    host.provision(level_zero_version=NEXT)
    handback = remove(stack)
    assert host.snapshot() == in_use
    assert f"{RUNTIME} {THEIRS}" in handback.restored
    assert handback.left == []
    assert not remove(stack).changed


@pytest.mark.usefixtures("in_use")
def test_a_driver_that_was_given_back_is_theirs_again(host):
    host.provision(consent=True)
    remove()
    assert stack_records.known_good() == {}
    assert host.preflight().problems


@pytest.mark.usefixtures("in_use")
def test_check_mode_says_what_a_removal_would_do_and_does_none_of_it(host):
    host.provision(consent=True)
    before = host.snapshot()
    foreseen = remove(check_mode=True)
    assert host.snapshot() == before
    assert foreseen.restored == remove().restored


def test_a_driver_whose_files_cannot_be_had_is_not_replaced(host, in_use):
    host.add_ppa("26.50.1")
    with pytest.raises(XpuciError, match=f"{RUNTIME} {THEIRS}.* could not be given back.*xpuci_allow_no_rollback"):
        host.prepare(consent=True)
    assert host.snapshot() == in_use


def test_files_that_the_admin_copies_into_apts_cache_will_do(host, in_use):
    shutil.copytree(host.root / PPA / "pool", deb_cache.APT_ARCHIVES, dirs_exist_ok=True)
    host.add_ppa("26.50.1")
    host.provision(consent=True)
    remove()
    assert host.snapshot() == in_use


@pytest.mark.usefixtures("in_use")
def test_a_driver_that_was_replaced_with_no_way_back_is_not_taken_away_with_nothing_in_its_place(host):
    host.add_ppa("26.50.1")
    host.provision(consent=True, no_rollback=True)
    assert "is missing or damaged" in remove(stack=True).left[0]
    assert host.versions()[RUNTIME] == OURS
    assert host.holds() == []


@pytest.mark.usefixtures("in_use")
def test_a_kept_file_with_the_wrong_hash_is_never_given_back(host):
    host.provision(consent=True)
    host.add_ppa("26.50.1")
    damage(package_claims.KEPT.read()[RUNTIME].value)
    assert f"the file of {RUNTIME} {THEIRS}" in remove().left[0]
    assert host.versions()[RUNTIME] == OURS


def test_a_kept_file_with_the_wrong_hash_is_fetched_again_if_it_can_be(host, in_use):
    host.provision(consent=True)
    damage(package_claims.KEPT.read()[RUNTIME].value)
    remove()
    assert host.snapshot() == in_use
    assert "altered" not in host.run(f"dpkg --status {RUNTIME}")


def test_a_rollback_file_with_the_wrong_hash_is_never_installed(host):
    host.provision()
    plan = host.prepare(level_zero_version=NEXT).plan
    installation.install([plan], Apt())
    before = host.snapshot()
    damage(plan.fallback.files[RUNTIME])
    with pytest.raises(XpuciError, match=f"The file of {RUNTIME} {OURS} .* is damaged"):
        installation.install([plan.reverse()], Apt())
    assert host.snapshot() == before


def test_a_first_install_that_fails_its_check_gives_the_driver_back(host, in_use):
    plan = host.prepare(consent=True).plan
    installation.install([plan], Apt())
    assert "is back" in give_back.undo_first_install([plan], Apt())[0]
    assert host.snapshot() == in_use


def test_an_install_that_never_begins_leaves_their_holds_and_needs_the_consent_again(host, in_use):
    plan = host.prepare(consent=True).plan
    (host.root / "etc/apt/apt.conf.d/refuse").write_text('DPkg::Pre-Invoke {"false";};')
    with pytest.raises(XpuciError, match="`apt-get install` failed"):
        installation.install([plan], Apt())
    assert host.holds() == in_use["holds"]
    assert host.preflight().problems


def test_a_first_install_that_stops_half_way_gives_the_driver_back(host):
    clash = Package("notes", "1", {"/usr/share/clash": "theirs"})
    host.run(f"dpkg --install {clash.write(host.root)}")
    host.add_their_driver()
    before = host.snapshot()
    plan = host.prepare(consent=True).plan
    broken = Package("intel-igc-core-2", OURS, clash.files).write(host.root)
    plan.target.files["intel-igc-core-2"] = repository.sha256(broken)
    broken.replace(deb_cache.path(repository.sha256(broken)))
    with pytest.raises(XpuciError, match="dependency problems"):
        installation.install([plan], Apt())
    assert host.versions() != before["versions"]
    assert "is back" in give_back.undo_first_install([plan], Apt())[0]
    assert host.snapshot() == before


def test_a_package_that_was_forced_off_the_host_is_put_back_by_a_rerun(host):
    host.provision()
    before = host.snapshot()
    host.run("dpkg --remove --force-hold --force-depends libze1")
    host.provision()
    assert host.snapshot() == before


@pytest.mark.usefixtures("in_use")
def test_files_that_were_kept_for_an_install_that_never_came_are_not_owed(host):
    host.prepare(consent=True)
    host.run(f"dpkg --install {Package('libze1', '1.29').write(host.root)}")
    remove(stack=True)
    assert host.versions()["libze1"] == "1.29"
    assert package_claims.KEPT.read() == {}


def test_a_first_install_that_replaced_nothing_stays_and_is_ours_on_the_next_run(host):
    plan = host.prepare().plan
    installation.install([plan], Apt())
    assert give_back.undo_first_install([plan], Apt()) == []
    assert host.provision(level_zero_version=NEXT).target.packages[RUNTIME] == NEXT


def test_a_rollback_to_a_preinstalled_driver_restores_its_holds_marks_and_source(host, in_use):
    stack_records.save_known_good({"level_zero": stack_records.PackageSet("preinstalled", {})})
    plan = host.prepare(consent=True).plan
    installation.install([plan], Apt())
    installation.install([plan.reverse()], Apt())
    assert host.snapshot() == in_use
