"""Locks that other processes really hold, and whose holds and packages are whose, with the real apt and dpkg."""

import shutil
import subprocess
import sys

import pytest

from lab.apt_root import AptRoot
from lab.vendors.deb import Package
from plugins.module_utils.xpuci import apt_locks, process
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.ownership import Claim
from plugins.module_utils.xpuci.provision import holds, package_claims, software
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.spec.stack_records import Journal, PackageSet, Plan

HOLD_LOCK = (
    "import os, sys, time; os.lockf(os.open(sys.argv[1], os.O_RDWR | os.O_CREAT), os.F_LOCK, 0); "
    "print(flush=True); time.sleep(float(sys.argv[2]))"
)


pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    return AptRoot(tmp_path).stand_in(monkeypatch)


@pytest.fixture
def take_lock():
    holders = []

    def take(seconds):
        command = [sys.executable, "-c", HOLD_LOCK, apt_locks.DPKG[0], str(seconds)]
        holders.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        holders[-1].stdout.readline()
        return holders[-1].pid

    yield take
    for holder in holders:
        holder.kill()
        holder.communicate()


def test_a_lock_that_stays_held_is_an_error_that_names_its_holder(take_lock, monkeypatch):
    pid = take_lock(600)
    monkeypatch.setattr(process, "run", lambda *_, **__: pytest.fail("Nothing may run."))
    with pytest.raises(XpuciError, match=f"process {pid}, has held apt's lock"):
        Apt(lock_timeout=0.1).mark("auto", ["git"])


def test_a_command_that_loses_the_race_for_a_lock_runs_again_whatever_it_said(take_lock, monkeypatch):
    holders = []

    def run(*_, **__):
        holders.append(apt_locks.holder(apt_locks.DPKG))
        if len(holders) == 1:
            take_lock(1)
            return process.Result(2, "", "words of a future release")
        return process.Result(0, "", "")

    monkeypatch.setattr(process, "run", run)
    Apt().mark("auto", ["git"])
    assert holders == [None, None]


def test_a_failure_with_the_locks_free_is_not_repeated(monkeypatch):
    outcomes = [process.Result(100, "", "Could not get lock")]
    monkeypatch.setattr(process, "run", lambda *_, **__: outcomes.pop())
    with pytest.raises(XpuciError, match="`apt-mark auto` failed"):
        Apt().mark("auto", ["git"])


def test_an_update_that_hung_is_told_when_a_package_is_missing(monkeypatch):
    monkeypatch.setattr(apt_locks, "LISTS", [])
    monkeypatch.setattr(process, "run", lambda *_, **__: process.Result(None, "", ""))
    apt = Apt()
    apt.update()
    assert "did not finish" in str(apt.not_offered("git", "", []))


@pytest.fixture
def loader(host):
    """It is installed, and a tool needs a newer one."""
    tool = Package("xpu-smi", "1", relations={"Depends": "libze1 (>= 2)"})
    host.publish("distro", Package("libze1", "1"), Package("libze1", "2"), Package("libigc2", "1"), tool)
    host.install("libze1=1 libigc2")


def add(name):
    software.ensure({name: ""}, [], Apt(), lambda: None)


@pytest.mark.usefixtures("loader")
def test_only_our_own_holds_are_released(host):
    host.run("apt-mark hold libze1")
    Apt().mark("hold", ["libze1", "libigc2"])
    Apt().mark("unhold", ["libze1", "libigc2"])
    assert host.holds() == ["libze1"]


@pytest.mark.usefixtures("loader")
def test_a_hold_is_ours_even_if_the_run_is_killed_as_it_is_placed(monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Apt, "_apt_mark", killed)
    with pytest.raises(KeyboardInterrupt):
        Apt().mark("hold", ["libze1"])
    assert holds.own() == {"libze1"}


@pytest.mark.usefixtures("loader")
def test_a_hold_that_we_gave_up_and_the_admin_placed_again_is_the_admins(host):
    Apt().mark("hold", ["libze1"])
    Apt().mark("unhold", ["libze1"])
    host.run("apt-mark hold libze1")
    Apt().mark("unhold", ["libze1"])
    assert host.holds() == ["libze1"]


@pytest.mark.usefixtures("loader")
def test_a_hold_on_a_version_that_someone_put_in_place_of_ours_is_theirs(host):
    Apt().mark("hold", ["libze1"])
    host.install("libze1=2")
    host.run("apt-mark hold libze1")
    Apt().mark("unhold", ["libze1"])
    assert host.holds() == ["libze1"]


@pytest.mark.usefixtures("loader")
def test_a_hold_placed_after_the_plan_still_stops_the_install(host):
    host.run("apt-mark hold libze1")
    with pytest.raises(XpuciError, match="`apt-mark unhold libze1`"):
        Apt().install_files([Package("libze1", "2").write(host.root)], [])


@pytest.mark.usefixtures("loader")
def test_a_hold_that_keeps_a_package_off_the_host_stops_its_install(host):
    host.run("apt-mark hold xpu-smi")
    with pytest.raises(XpuciError, match="`apt-mark unhold xpu-smi`"):
        Apt().simulate(["xpu-smi"], {})


@pytest.mark.usefixtures("loader")
def test_an_extra_package_may_not_move_a_proven_set():
    Apt().mark("hold", ["libze1"])
    with pytest.raises(XpuciError, match="libze1, which xpuci holds"):
        add("xpu-smi")


@pytest.mark.usefixtures("loader")
def test_an_extra_package_is_recorded_with_all_that_it_moves():
    add("xpu-smi")
    assert package_claims.INSTALLED.read() == {"xpu-smi": Claim("1"), "libze1": Claim("2", before="1")}


@pytest.mark.parametrize(
    ("theirs", "relations"), [("containerd", {"Conflicts": "containerd"}), ("libigc2", {"Depends": "libigc2 (>= 2)"})]
)
def test_an_extra_package_removes_nothing_of_other_peoples_and_moves_no_driver_of_theirs(host, theirs, relations):
    host.publish("distro", Package(theirs, "1"), Package("libigc2", "2"), Package("tool", "1", relations=relations))
    host.install(f"{theirs}=1")
    with pytest.raises(XpuciError, match=f"{theirs}, which xpuci did not install"):
        add("tool")
    assert host.versions() == {theirs: "1"}


@pytest.mark.usefixtures("loader")
def test_the_holds_of_the_first_release_are_those_of_its_pinned_sets():
    driver = PackageSet("driver", {}, {"libze1": "1"}, pinned=True)
    stack_records.save_known_good(
        {"level_zero": driver, "intel_gpu": PackageSet("kernel", {}, {"linux-firmware": "1"})}
    )
    upgrade = Plan(PackageSet("newer", {}, {"libigc2": "1"}, pinned=True), driver)
    stack_records.save_journal(Journal("judging", {"level_zero": upgrade}))
    assert holds.own() == {"libze1", "libigc2"}


@pytest.mark.usefixtures("loader")
def test_an_extra_package_is_reported_with_the_version_that_it_got():
    [change] = software.ensure({"libze1": "2"}, [], Apt(), lambda: None)
    assert change.text == "libze1 1 -> 2"


@pytest.mark.usefixtures("loader")
@pytest.mark.parametrize(
    ("runners", "expected"), [([], ["drain", "install"]), (["one"], ["fetch", "drain", "install"])]
)
def test_packages_are_fetched_ahead_only_where_jobs_could_run_meanwhile(monkeypatch, runners, expected):
    done = []
    monkeypatch.setattr(software.state, "live_runners", lambda: runners)
    monkeypatch.setattr(
        Apt, "install_pinned", lambda _, it: done.append("fetch" if "--download-only" in it else "install")
    )
    software.ensure({"xpu-smi": ""}, [], Apt(), lambda: done.append("drain"))
    assert done == expected


def test_a_package_that_someone_installs_during_the_drain_is_not_removed(host):
    host.publish("distro", Package("theirs", "1"), Package("tool", "1", relations={"Conflicts": "theirs"}))
    with pytest.raises(XpuciError, match="would replace or remove theirs"):
        software.ensure({"tool": ""}, [], Apt(), lambda: host.install("theirs"))
