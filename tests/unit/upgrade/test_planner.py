"""What the host plans, with this machine's apt pointed at a repository and a package database in a temporary folder."""

import hashlib
import shutil
import subprocess
import time
from dataclasses import replace

import pytest

from lab import planning
from lab.apt_root import AptRoot
from lab.vendors import repository, system
from lab.vendors.deb import Package
from plugins.module_utils.xpuci import packages, process
from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError
from plugins.module_utils.xpuci.provision import package_claims
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.spec.facts import KernelFacts, System
from plugins.module_utils.xpuci.spec.request import KernelCeiling, Request, kernel_releases
from plugins.module_utils.xpuci.upgrade import deb_cache, firmware, integrity, planner
from plugins.plugin_utils.plan import intel_gpu, oneapi

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")

FRONT, CORE, SHARED = (f"intel-oneapi-{it}-2025.3" for it in ("compiler-dpcpp-cpp", "dpcpp-cpp", "compiler-shared"))
OLD_BUILD, NEW_BUILD = "2025.3.2-832", "2025.3.3-30"
GUC_PACKAGE = "xpuci-gpu-firmware"
KERNEL = "6.12.122+deb13-amd64"
GXX = [
    Package("g++", "4:13.2.0-7", relations={"Depends": "libstdc++-13-dev"}),
    *(Package(f"libgcc-{n}-dev", f"{n}.2-1") for n in (13, 14)),
    *(Package(f"libstdc++-{n}-dev", f"{n}.2-1", relations={"Depends": f"libgcc-{n}-dev"}) for n in (13, 14)),
]


def compiler(build):
    """As Intel's: each part asks for the next in this build or any later one, and TBB has its own numbers."""
    return [
        Package(FRONT, build, relations={"Depends": f"{CORE} (>= {build})"}),
        Package(CORE, build, relations={"Depends": f"{SHARED} (>= {build}), intel-oneapi-tbb-2022.3"}),
        Package(SHARED, build),
    ]


ONEAPI = [*compiler(OLD_BUILD), *compiler(NEW_BUILD), Package("intel-oneapi-tbb-2022.3", "2022.3.1-400"), *GXX]


class Host:
    def __init__(self, root):
        self.root, self.installed, self.offered = root, {}, {}

    def offer(self, *offered):
        self.offered = {(it.name, it.version): it for it in offered}
        debs = [package.write(self.root / "mirror/pool") for package in offered]
        shutil.rmtree(self.root / "mirror/dists", ignore_errors=True)
        repository.write_suite(self.root / "mirror", "lab", {"main": debs}, "lab")

    def offer_as_backports(self, *offered):
        debs = [package.write(self.root / "mirror/pool") for package in offered]
        repository.write_suite(self.root / "mirror", "lab-backports", {"main": debs}, "lab")
        with (self.root / "mirror/dists/lab-backports/Release").open("a") as release:
            release.write("NotAutomatic: yes\nButAutomaticUpgrades: yes\n")
        with (self.root / "etc/apt/sources.list").open("a") as sources:
            sources.write(f"deb [trusted=yes] copy:{self.root}/mirror lab-backports main\n")

    def has(self, *installed):
        """Write dpkg's records. Nothing is unpacked."""
        self.installed |= {package.name: package for package in installed}
        stanzas = []
        for package in self.installed.values():
            fields = {"Package": package.name, "Status": "install ok installed", "Version": package.version}
            fields |= {"Architecture": "amd64", **package.relations}
            stanzas.append("".join(f"{name}: {value}\n" for name, value in fields.items()))
            (self.root / f"var/lib/dpkg/info/{package.name}.list").write_text("/.\n")
        (self.root / packages.DPKG_STATUS).write_text("\n".join(stanzas))

    def reason(self, request):
        return planner.compare("role", request).reason()

    def plan(self, request):
        return planner.Planner(planner.compare("role", request), Apt()).plan()

    def prove(self, request):
        plan = self.plan(request)
        versions = plan.target.packages | {name: deb_cache.describe(it)[1] for name, it in plan.extras.items()}
        package_claims.claim(versions)
        self.has(*(self.offered.get(key, Package(*key)) for key in versions.items()))
        stack_records.save_known_good({"role": plan.target})
        return plan


@pytest.fixture
def host(tmp_path, monkeypatch):
    AptRoot(tmp_path).stand_in(monkeypatch)
    (tmp_path / "etc/apt/sources.list").write_text(f"deb [trusted=yes] copy:{tmp_path}/mirror lab main\n")
    return Host(tmp_path)


def compiler_request(**variables):
    return oneapi.wanted(planning.host(variables))[0]


def kernel_side(takes=True, **variables):
    card = replace(planning.B580, driver=None)
    kernels = KernelFacts(KERNEL, [KERNEL], {KERNEL: {card.address: takes}})
    host = planning.host(variables, system=System("debian", "13", "trixie"), cards=[card], kernels=kernels)
    return intel_gpu.wanted(host)[0]


def pinned_guc(host, content, **changes):
    source = host.root / f"guc-{content.hex()}"
    source.write_bytes(content)
    file = {"name": "xe/lab_guc_70.bin", "url": source.as_uri(), "sha256": hashlib.sha256(content).hexdigest()}
    return kernel_side(intel_gpu_firmware_files=[file | changes])


def builds(plan):
    return {plan.target.packages[name] for name in (FRONT, CORE, SHARED)}


@pytest.mark.parametrize(("version", "build"), [("2025.3.2", OLD_BUILD), (OLD_BUILD, OLD_BUILD), ("2025.3", NEW_BUILD)])
def test_every_part_of_the_compiler_is_of_the_build_that_was_asked_for(host, version, build):
    host.offer(*ONEAPI)
    assert builds(host.plan(compiler_request(oneapi_version=version))) == {build}


def test_a_set_that_was_recorded_with_later_parts_is_put_right(host):
    host.offer(*ONEAPI)
    request = compiler_request(oneapi_version="2025.3.2")
    assert builds(host.prove(replace(request, lockstep=None))) == {OLD_BUILD, NEW_BUILD}
    plan = host.plan(request)
    assert builds(plan) == {OLD_BUILD}
    assert plan.fallback.packages[CORE] == NEW_BUILD
    assert deb_cache.is_sound(plan.fallback.files[CORE])


def test_the_admins_own_oneapi_package_is_not_removed_to_make_way(host):
    host.offer(*ONEAPI)
    fortran = Package("intel-oneapi-fortran-2025.3", NEW_BUILD, relations={"Depends": f"{SHARED} (>= {NEW_BUILD})"})
    host.has(fortran, Package(SHARED, NEW_BUILD))
    with pytest.raises(XpuciError, match="intel-oneapi-fortran-2025"):
        host.plan(compiler_request(oneapi_version="2025.3.2"))


@pytest.mark.parametrize("wanted", [True, False])
def test_the_newest_gcc_gets_its_headers(host, wanted):
    host.offer(*ONEAPI)
    host.has(Package("libgcc-14-dev", "14.2-1"))
    plan = host.plan(compiler_request(oneapi_newest_gcc_headers=wanted))
    assert ("libstdc++-14-dev" in plan.extras) is wanted


def test_a_gcc_that_the_change_itself_brings_gets_its_headers(host):
    host.offer(*GXX, Package("dkms", "3", relations={"Depends": "libgcc-14-dev"}))
    request = Request("LTS", {"dkms": ""}, owns=["dkms"], newest_gcc_headers=True)
    assert "libstdc++-14-dev" in host.plan(request).extras


def test_a_gcc_that_arrives_later_makes_its_headers_due(host):
    host.offer(*ONEAPI)
    request = replace(compiler_request(), pinned=False, links={})
    host.prove(request)
    assert host.reason(request) is None
    host.has(Package("libgcc-14-dev", "14.2-1"))
    assert host.reason(request) == "install libstdc++-14-dev"


def test_debians_missing_firmware_names_its_component(host):
    host.offer(*GXX)
    with pytest.raises(XpuciError, match="Debian keeps it in the component non-free-firmware"):
        host.plan(kernel_side())


def test_a_host_is_not_rebooted_for_a_kernel_that_apt_does_not_have(host):
    image, follower, *_ = system.kernel(KERNEL)
    host.offer(system.firmware(), image, follower)
    host.has(image, follower)
    with pytest.raises(XpuciError, match="No installed kernel has a driver for the Arc B580"):
        host.plan(kernel_side(takes=False))


def test_a_new_kernel_is_an_extra_of_the_plan(host):
    host.offer(system.firmware(), *system.kernel("6.17.0-8-generic"))
    assert "linux-image-6.17.0-8-generic" in host.plan(kernel_side(takes=False)).extras


@pytest.mark.parametrize(
    ("named", "release"), [("linux-image-7.0.4-amd64", "7.0.4-amd64"), ("linux-image-amd64", KERNEL)]
)
def test_a_named_kernel_comes_from_backports_only_if_no_other_suite_has_it(host, named, release):
    host.offer(system.firmware(), *system.kernel(KERNEL))
    host.offer_as_backports(*system.kernel("7.0.4-amd64"))
    plan = host.plan(kernel_side(intel_gpu_kernel_packages=named))
    assert kernel_releases(plan.extras) == [release]


def test_a_kernel_above_the_ceiling_is_refused_when_another_package_brings_it(host):
    host.offer(system.firmware(), *system.kernel("6.17.0-8-generic"))
    request = kernel_side(intel_gpu_kernel_packages="linux-image-amd64")
    with pytest.raises(XpuciError, match=r"up to 6\.11, and the host has or would get 6\.17\.0-8-generic"):
        host.plan(replace(request, kernel_ceiling=KernelCeiling([6, 11])))


@pytest.fixture
def proven(host):
    host.offer(system.firmware())
    host.prove(kernel_side())
    return host


def test_a_pinned_firmware_file_is_an_upgrade_that_needs_a_boot_and_can_be_undone(proven):
    plan = proven.plan(pinned_guc(proven, b"new"))
    unpack = ["dpkg-deb", "--extract", deb_cache.path(plan.target.files[GUC_PACKAGE]), proven.root / "unpacked"]
    subprocess.run(unpack, check=True, timeout=60)
    assert (proven.root / "unpacked/usr/lib/firmware/updates/xe/lab_guc_70.bin").read_bytes() == b"new"
    assert plan.is_upgrade
    assert plan.reboot
    assert plan.reverse().remove == [GUC_PACKAGE]


def test_a_firmware_file_with_another_hash_is_discarded(proven):
    before = set(deb_cache.FOLDER.iterdir())
    with pytest.raises(XpuciError, match="was discarded"):
        proven.plan(pinned_guc(proven, b"new", sha256="0" * 64))
    assert set(deb_cache.FOLDER.iterdir()) == before


@pytest.mark.parametrize(
    ("path", "message"), [("xe/guc.bin", "xpuci did not put it there"), ("7.0.0-5/xe/guc.bin", "Linux would load")]
)
def test_someone_elses_firmware_file_is_neither_replaced_nor_left_in_front(tmp_path, path, message):
    theirs = tmp_path / "usr/lib/firmware/updates" / path
    theirs.parent.mkdir(parents=True)
    theirs.symlink_to("/dev/null")
    with pytest.raises(XpuciError, match=message):
        firmware.require_free([firmware.FirmwareFile("xe/guc.bin", "", "")], [], tmp_path)


def test_a_proven_firmware_file_leaves_nothing_due_at_any_address(proven):
    proven.prove(pinned_guc(proven, b"new"))
    assert proven.reason(pinned_guc(proven, b"new", url="file:///moved")) is None


def test_another_build_of_the_firmware_package_is_repaired_from_the_deb_cache(proven):
    first = proven.prove(pinned_guc(proven, b"new"))
    proven.has(Package(GUC_PACKAGE, "1+0"))
    request = pinned_guc(proven, b"new", url="file:///gone")
    assert proven.reason(request).startswith("repair")
    assert proven.plan(request).target.files[GUC_PACKAGE] == first.target.files[GUC_PACKAGE]


def test_the_way_back_to_a_firmware_file_outlasts_the_distributions_updates(proven):
    first = proven.prove(pinned_guc(proven, b"new"))
    proven.has(replace(system.firmware(), version="20270101-1"))
    plan = proven.plan(pinned_guc(proven, b"newer"))
    assert plan.fallback.files[GUC_PACKAGE] == first.target.files[GUC_PACKAGE]


def test_a_firmware_file_that_leaves_the_inventory_is_removed_with_a_boot(proven):
    proven.prove(pinned_guc(proven, b"new"))
    plan = proven.plan(kernel_side())
    assert plan.remove == [GUC_PACKAGE]
    assert plan.reboot == [f"removing {GUC_PACKAGE} takes effect at a boot"]


def test_a_package_whose_list_of_files_is_gone_is_damaged(proven):
    assert integrity.damaged(["firmware-intel-graphics"]) == []
    (proven.root / "var/lib/dpkg/info/firmware-intel-graphics.list").unlink()
    assert integrity.damaged(["firmware-intel-graphics"]) == ["firmware-intel-graphics"]


@pytest.mark.parametrize(("name", "mode"), [("lib/libze.so", 0o600), ("bin/icpx", 0o644)])
def test_a_package_with_a_file_that_was_closed_to_jobs_is_damaged(host, name, mode):
    file = host.root / name
    file.parent.mkdir()
    file.touch()
    (integrity._INFO / "libze1.list").write_text(f"{file}\n")
    # A change within two seconds of the install passes for dpkg's own.
    time.sleep(2.1)
    file.chmod(mode)
    assert integrity.damaged(["libze1"]) == ["libze1"]


def test_a_verification_that_gives_no_answer_is_not_a_pass(monkeypatch):
    monkeypatch.setattr(process, "run", lambda *_, **__: process.Result(None, "", ""))
    with pytest.raises(CannotTellError, match="gave no answer"):
        integrity._has_changed_content("libze1")


def test_an_unreadable_package_database_stops_the_planner(host, monkeypatch):
    monkeypatch.setattr(packages, "DPKG_STATUS", host.root / "gone")
    with pytest.raises(CannotTellError, match="gone cannot be read"):
        planner.compare("role", Request("any"))
