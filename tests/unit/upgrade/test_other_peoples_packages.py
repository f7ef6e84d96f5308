"""A host on which someone has a driver or a compiler already. The real apt and dpkg install into a temporary folder."""

import shutil
from dataclasses import asdict

import pytest
import yaml

from lab.apt_root import AptRoot
from lab.cache import CHECKOUT
from lab.vendors import repository
from lab.vendors.deb import Package
from xpuci import ownership, paths
from xpuci.errors import XpuciError
from xpuci.provision import foreign, foreign_report, intel_gpu, kernel_holds, level_zero, oneapi, package_claims
from xpuci.provision.apt import Apt
from xpuci.provision.sources import Source
from xpuci.upgrade import firmware, give_back, preparation, records, shelf, switch
from xpuci.upgrade.request import Request
from xpuci.upgrade.stage import Staging

pytestmark = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")

RUNTIME, COMPILER, RUNTIMES = "libze-intel-gpu1", "intel-oneapi-compiler-dpcpp-cpp-2025.3", "intel-oneapi-runtime"
OURS, NEXT, THEIRS = "26.30.1", "26.35.1", "26.41.1"
IGC, ICPX = "/usr/local/lib/libigc.so.2", "/opt/intel/oneapi/compiler/2025.3/bin/icpx"
PPA = "kobuk-team/intel-graphics/ubuntu"
DEFAULTS = {
    name: value
    for role in ("xpuci", "intel_gpu", "level_zero", "oneapi", "docker")
    for name, value in yaml.safe_load((CHECKOUT / f"roles/{role}/defaults/main.yml").read_text()).items()
}
ARC = {"address": "a", "device_id": 0xE20B, "name": "Arc B580", "driver": "xe", "firmware": True}
MAX = {**ARC, "device_id": 0x0BD5, "name": "Max 1550", "driver": "i915"}
KERNEL = "6.8.0-51-generic"


def driver(version, igc, loader="1.20", files=None):
    exactly = {"Depends": f"{igc} (= {version})"}
    return [
        *(Package(name, version, relations=exactly) for name in (RUNTIME, "intel-opencl-icd", "intel-ocloc")),
        Package(igc, version, files or {}),
        Package("libze1", loader),
        Package("libze-dev", loader, relations={"Depends": f"libze1 (= {loader})"}),
    ]


def compiler(build, files=None):
    return [
        Package(COMPILER, build, relations={"Depends": f"{RUNTIMES} (>= {build})"}),
        Package(RUNTIMES, build, files or {}),
    ]


class Host(AptRoot):
    def __init__(self, root):
        super().__init__(root)
        self.card = ARC
        tools = [Package(name, "1") for name in ("gpg", "ca-certificates", "g++")]
        hwloc = Package("hwloc", "1", relations={"Depends": "libze1"})
        self.publish("distro", *tools, hwloc, Package("libze1", "1.10"), *driver("25.10.1", "libigc2"))
        self.variables = DEFAULTS | {
            "level_zero_version": OURS,
            "level_zero_release_url": self.url("releases"),
            "level_zero_extra_sets": {version: self.release(version) for version in (OURS, NEXT)},
            "level_zero_ppa_url": self.url(PPA),
            "oneapi_repository_url": self.url("oneapi"),
            "xpuci_ubuntu_codename": "lab",
        }

    def release(self, version, **content):
        files = [package.write(self.root / "releases") for package in driver(version, "intel-igc-core-2", **content)]
        return [{"path": file.name, "sha256": repository.sha256(file)} for file in files]

    def add_ppa(self, version=THEIRS):
        return self.publish(PPA, *driver(version, "libigc2", loader="1.28"))

    def add_their_driver(self):
        self.add_ppa()
        self.install(f"{RUNTIME} libze1")
        self.run(f"apt-mark hold {RUNTIME} libigc2")

    def add_oneapi(self):
        self.publish("oneapi", *compiler("2025.3.1-1"), *compiler("2025.3.2-1"), suite="all")

    def probe(self, card=ARC):
        return {
            "os": {"id": "ubuntu", "version": "24.04", "codename": "noble"},
            "cards": [card],
            "firmware_packages": [],
            "kernels": {"running": KERNEL, "installed": [KERNEL], "takes": {KERNEL: {"a": True}}},
            "docker": "existing",
            "foreign": asdict(foreign.survey()),
        }

    def preflight(self, card=ARC, **variables):
        return foreign_report.assess(self.probe(card), self.variables | variables)

    def stage(self, role="level_zero", consent=False, no_rollback=False, check_mode=False, **variables):
        given = self.variables | variables
        plan = {"level_zero": level_zero.plan, "intel_gpu": intel_gpu.plan}.get(role)
        wish = plan(self.probe(self.card), given) if plan else oneapi.plan(given)
        staging = Staging(role, Request.from_json(wish["request"]), Apt(), no_rollback, consent)
        return preparation.prepare(staging, [Source(**it) for it in wish["sources"]], lambda: None, check_mode)

    def provision(self, role="level_zero", **options):
        plan = self.stage(role, **options).plan
        switch.install([plan], Apt())
        records.save_known_good(records.known_good() | {role: plan.target})
        shelf.keep_only({sha256 for kept in records.known_good().values() for sha256 in kept.files.values()})
        return plan


@pytest.fixture
def host(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "COMPILER_LINK", tmp_path / "compiler")
    monkeypatch.setattr(foreign, "BUILT_HEADER", tmp_path / "ze_api.h")
    made = Host(tmp_path).stand_in(monkeypatch)
    made.install("gpg ca-certificates g++")
    return made


@pytest.fixture
def in_use(host):
    """Someone holds a newer driver from the PPA. Return how the host looks."""
    host.add_their_driver()
    return host.snapshot()


def remove(stack=False, check_mode=False):
    return give_back.give_back(stack, Apt(), check_mode)


def damage(sha256):
    """It is still a package that dpkg would install."""
    Package(*shelf.describe(sha256), relations={"Section": "altered"}).write(shelf.FOLDER).replace(shelf.path(sha256))


@pytest.mark.parametrize(("role", "path"), [("level_zero", IGC), ("oneapi", ICPX)])
def test_what_was_installed_without_dpkg_is_not_written_over_even_with_consent(host, role, path):
    host.variables["level_zero_extra_sets"] = {OURS: host.release(OURS, files={IGC: "packaged"})}
    host.publish("oneapi", *compiler("2025.3.2-1", {ICPX: "packaged"}), suite="all")
    theirs = host.root / path.lstrip("/")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("built by hand")
    with pytest.raises(XpuciError, match=f"would write over {theirs}, which no package brought"):
        host.provision(role, consent=True)
    assert theirs.read_text() == "built by hand"
    theirs.unlink()
    host.provision(role)
    assert theirs.read_text() == "packaged"


@pytest.mark.usefixtures("in_use")
def test_preflight_names_someone_elses_driver_its_source_and_the_choices(host):
    [problem] = host.preflight().problems
    assert f"{RUNTIME} {THEIRS} (held)" in problem
    assert "sources.list.d/ubuntu.list" in problem
    assert "level_zero_route: preinstalled" in problem
    assert "level_zero_replace_existing: true" in problem


@pytest.mark.usefixtures("in_use")
@pytest.mark.parametrize("choice", [{"level_zero_route": "preinstalled"}, {"level_zero_replace_existing": True}])
def test_either_choice_satisfies_preflight_which_still_lists_the_driver(host, choice):
    host.install("libze-dev")
    found = host.preflight(**choice)
    assert found.problems == []
    assert f"{RUNTIME} {THEIRS} (held)" in found.lines[0]


@pytest.mark.usefixtures("in_use")
def test_a_preinstalled_driver_with_no_headers_is_refused_with_a_command_that_moves_none_of_it(host):
    before = host.versions()
    host.publish("newer", *driver("26.50.1", "libigc2", loader="1.29"))
    [problem] = host.preflight(level_zero_route="preinstalled").problems
    host.install(problem.partition("`apt-get install ")[2].partition("`")[0])
    assert host.versions().items() > before.items()
    assert host.preflight(level_zero_route="preinstalled").problems == []


@pytest.mark.usefixtures("in_use")
def test_headers_that_were_built_from_source_will_do(host):
    foreign.BUILT_HEADER.touch()
    assert host.preflight(level_zero_route="preinstalled").problems == []


def test_a_preinstalled_runtime_may_have_the_name_that_it_has_in_intels_older_lts(host):
    host.publish("intel", Package("intel-level-zero-gpu", "1.3.27642"), Package("intel-opencl-icd", "23.43.27642"))
    host.install("intel-level-zero-gpu intel-opencl-icd=23.43.27642")
    wish = level_zero.plan(host.probe(MAX), host.variables | {"level_zero_route": "preinstalled"})
    assert Staging("level_zero", Request.from_json(wish["request"]), Apt()).reason() is None


def test_preflight_lists_a_compiler_a_hold_and_a_source_that_are_not_ours(host):
    host.add_oneapi()
    host.install(COMPILER)
    host.run("apt-mark hold g++")
    found = host.preflight()
    assert found.problems == []
    assert [line.split(". ")[0] for line in found.lines] == [
        f"A compiler: {COMPILER} 2025.3.2-1",
        "Holds on g++",
        f"An apt source for oneapi in {host.root}/etc/apt/sources.list.d/oneapi.list",
    ]


def test_someone_elses_kernel_driver_needs_consent_too_and_preinstalled_keeps_it(host):
    host.publish("intel", Package("intel-i915-dkms", "1"))
    host.install("intel-i915-dkms libze-dev")
    noble = {"xpuci_ubuntu_codename": "", "level_zero_version": ""}
    assert "intel-i915-dkms 1" in host.preflight(MAX, **noble).problems[0]
    assert host.preflight(MAX, level_zero_route="preinstalled", **noble).problems == []


@pytest.mark.parametrize("check_mode", [False, True])
def test_staging_refuses_by_itself_and_changes_nothing(host, in_use, check_mode):
    with pytest.raises(XpuciError, match="level_zero_replace_existing"):
        host.stage(check_mode=check_mode)
    assert host.snapshot() == in_use
    assert not ownership.FOLDER.exists()


def test_a_driver_of_the_very_version_that_is_wanted_is_not_taken_over_unasked(host):
    host.run(f"dpkg --install {host.root}/releases/*_{OURS}_* {host.root}/releases/libze*_1.20_*")
    host.run(f"apt-mark hold {RUNTIME}")
    before = host.snapshot()
    assert host.preflight().problems
    host.provision(consent=True)
    host.provision(level_zero_version=NEXT)
    remove(stack=True)
    assert host.snapshot() == before


@pytest.mark.parametrize("stack", [False, True])
def test_a_replaced_driver_comes_back_with_holds_marks_and_source_after_its_repository_dropped_it(host, in_use, stack):
    host.provision(consent=True)
    assert host.versions()[RUNTIME] == OURS
    assert b"# deb" in host.snapshot()["files"]["ubuntu.list"]
    host.add_ppa("26.50.1")
    # Our own set needs no consent, and the upgrade tidies the shelf.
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
    assert records.known_good() == {}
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
        host.stage(consent=True)
    assert host.snapshot() == in_use


def test_files_that_the_admin_copies_into_apts_cache_will_do(host, in_use):
    shutil.copytree(host.root / PPA / "pool", shelf.APT_ARCHIVES, dirs_exist_ok=True)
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
    plan = host.stage(level_zero_version=NEXT).plan
    switch.install([plan], Apt())
    before = host.snapshot()
    damage(plan.fallback.files[RUNTIME])
    with pytest.raises(XpuciError, match=f"The file of {RUNTIME} {OURS} .* is damaged"):
        switch.install([switch.reverse(plan)], Apt())
    assert host.snapshot() == before


def test_a_first_install_that_fails_its_check_gives_the_driver_back(host, in_use):
    plan = host.stage(consent=True).plan
    switch.install([plan], Apt())
    assert "is back" in give_back.undo_first_install([plan], Apt())[0]
    assert host.snapshot() == in_use


def test_an_install_that_never_begins_leaves_their_holds_and_needs_the_consent_again(host, in_use):
    plan = host.stage(consent=True).plan
    (host.root / "etc/apt/apt.conf.d/refuse").write_text('DPkg::Pre-Invoke {"false";};')
    with pytest.raises(XpuciError, match="`apt-get install` failed"):
        switch.install([plan], Apt())
    assert host.holds() == in_use["holds"]
    assert host.preflight().problems


def test_a_first_install_that_stops_half_way_gives_the_driver_back(host):
    clash = Package("notes", "1", {"/usr/share/clash": "theirs"})
    host.run(f"dpkg --install {clash.write(host.root)}")
    host.add_their_driver()
    before = host.snapshot()
    plan = host.stage(consent=True).plan
    broken = Package("intel-igc-core-2", OURS, clash.files).write(host.root)
    plan.target.files["intel-igc-core-2"] = repository.sha256(broken)
    broken.replace(shelf.path(repository.sha256(broken)))
    with pytest.raises(XpuciError, match="dependency problems"):
        switch.install([plan], Apt())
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
    host.stage(consent=True)
    host.run(f"dpkg --install {Package('libze1', '1.29').write(host.root)}")
    remove(stack=True)
    assert host.versions()["libze1"] == "1.29"
    assert package_claims.KEPT.read() == {}


def test_a_first_install_that_replaced_nothing_stays_and_is_ours_on_the_next_run(host):
    plan = host.stage().plan
    switch.install([plan], Apt())
    assert give_back.undo_first_install([plan], Apt()) == []
    assert host.provision(level_zero_version=NEXT).target.packages[RUNTIME] == NEXT


def test_a_rollback_to_a_preinstalled_driver_restores_its_holds_marks_and_source(host, in_use):
    records.save_known_good({"level_zero": records.PackageSet("preinstalled", {})})
    plan = host.stage(consent=True).plan
    switch.install([plan], Apt())
    switch.install([switch.reverse(plan)], Apt())
    assert host.snapshot() == in_use


def test_a_driver_that_arrives_between_staging_and_install_is_not_replaced(host):
    plan = host.stage().plan
    host.add_ppa()
    host.install(RUNTIME)
    with pytest.raises(XpuciError, match=f"Someone else has installed .*{RUNTIME} {THEIRS}"):
        switch.install([plan], Apt())
    assert host.versions()[RUNTIME] == THEIRS


def test_a_driver_that_someone_puts_over_ours_is_neither_repaired_away_nor_removed(host):
    host.provision()
    host.add_ppa()
    host.install(RUNTIME)
    before = host.versions()
    with pytest.raises(XpuciError, match="level_zero_replace_existing"):
        host.stage()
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
    assert host.stage() == preparation.Prepared(None, None, [])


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


def test_tools_stay_and_are_listed_with_their_source(host):
    host.add_oneapi()
    host.run("apt-get remove --yes g++")
    host.provision("oneapi")
    [line] = remove(stack=True).left
    assert line.startswith("g++: ")
    assert f"{host.root}/distro lab/main" in line
    assert host.versions().keys() == {"gpg", "ca-certificates", "g++"}


@pytest.mark.parametrize("stack", [False, True])
def test_a_compiler_that_was_there_stays_at_its_version(host, stack):
    host.add_oneapi()
    host.install(f"{COMPILER}=2025.3.1-1")
    before = host.snapshot()
    host.provision("oneapi")
    remove(stack)
    assert host.snapshot() == before


def test_a_part_of_a_compiler_that_was_there_goes_back_to_its_version(host):
    host.add_oneapi()
    host.install(f"{RUNTIMES}=2025.3.1-1")
    before = host.snapshot()
    host.provision("oneapi")
    assert host.versions()[RUNTIMES] == "2025.3.2-1"
    remove(stack=True)
    assert host.snapshot() == before


def test_a_part_of_our_compiler_that_someone_has_updated_stays_and_the_rest_goes(host):
    host.add_oneapi()
    host.provision("oneapi", oneapi_version="2025.3.1")
    host.install(RUNTIMES)
    assert remove(stack=True).left == [f"{RUNTIMES} 2025.3.2-1: someone has changed or held it since"]
    assert COMPILER not in host.versions()


def test_another_build_of_someones_compiler_needs_consent(host):
    host.add_oneapi()
    host.install(f"{COMPILER}=2025.3.1-1")
    assert "set oneapi_version: 2025.3.1-1" in host.preflight(oneapi_version="2025.3.2").problems[0]
    with pytest.raises(XpuciError, match="level_zero_replace_existing"):
        host.stage("oneapi", oneapi_version="2025.3.2")


DKMS, FIRMWARE, FOLLOWER = "intel-i915-dkms", "intel-fw-gpu", "linux-image-generic"


@pytest.fixture
def max_host(host):
    """It has a Max card, and a source for Intel's LTS line."""
    kernel = [FOLLOWER, f"linux-headers-{KERNEL}", f"linux-modules-extra-{KERNEL}", "flex", "bison"]
    host.publish("kernel", *(Package(name, "1") for name in kernel))
    host.install(" ".join(kernel))
    suite, folder = "noble/lts/2523", host.root / "lts"
    debs = [Package(name, "2").write(folder / "pool") for name in (DKMS, FIRMWARE)]
    repository.write_suite(folder, suite, {"unified": debs}, "Intel")
    (host.root / "etc/apt/sources.list.d/lts.list").write_text(f"deb [trusted=yes] {host.url('lts')} {suite} unified\n")
    host.card = MAX
    host.variables |= {"xpuci_ubuntu_codename": "noble", "xpuci_intel_repository_url": host.url("lts")}
    return host


@pytest.mark.parametrize("stack", [False, True])
def test_a_replaced_kernel_driver_comes_back_with_its_firmware_and_hold_and_the_kernel_is_free(max_host, stack):
    max_host.publish("older", Package(DKMS, "1"), Package(FIRMWARE, "1"))
    max_host.install(f"{DKMS}=1 {FIRMWARE}=1")
    max_host.run(f"apt-mark hold {DKMS}")
    before = max_host.snapshot()
    max_host.provision("intel_gpu", consent=True)
    kernel_holds.ensure(True, Apt(), check_mode=False)
    assert max_host.versions()[DKMS] == "2"
    max_host.publish("older", Package("other", "1"))
    assert f"{DKMS} 1 (takes effect at the next boot)" in remove(stack).restored
    assert max_host.snapshot() == before


def test_an_added_kernel_driver_keeps_the_kernel_held_and_goes_only_with_the_stack(max_host):
    before = max_host.snapshot()
    max_host.provision("intel_gpu")
    kernel_holds.ensure(True, Apt(), check_mode=False)
    remove()
    assert max_host.holds() == [FIRMWARE, DKMS, FOLLOWER]
    remove(stack=True)
    assert max_host.snapshot() == before


def test_pinned_firmware_goes_only_with_the_stack_and_the_distributions_stays(host, monkeypatch):
    # Its scripts renew the initramfs, which no test may do on this machine.
    monkeypatch.setattr(firmware, "build", lambda files, path: packed(firmware.version(files)).replace(path))
    monkeypatch.setattr(firmware, "require_free", lambda *_: None)
    pinned = host.root / "usr/lib/firmware/updates/xe/bmg_guc_70.bin"

    def packed(version):
        return Package(firmware.PACKAGE, version, {f"/{pinned.relative_to(host.root)}": "guc"}).write(host.root)

    host.publish("firmware", Package("linux-firmware", "1"))
    host.install("linux-firmware")
    before = host.snapshot()
    file = {"name": "xe/bmg_guc_70.bin", "url": host.url("guc"), "sha256": "0" * 64}
    host.provision("intel_gpu", intel_gpu_firmware_files=[file])
    remove()
    assert pinned.exists()
    [removed] = remove(stack=True).removed
    assert removed.endswith("(takes effect at the next boot)")
    assert not pinned.exists()
    assert host.snapshot() == before


@pytest.fixture
def first_release(host):
    """It recorded the same sets as today's, and kept no ledger."""
    host.add_oneapi()
    host.install(f"{RUNTIMES}=2025.3.2-1")
    before = host.snapshot()
    host.provision()
    host.provision("oneapi")
    shutil.rmtree(ownership.FOLDER)
    return before


@pytest.mark.usefixtures("first_release")
def test_a_host_from_the_first_release_reruns_with_no_write_and_upgrades_with_no_consent(host):
    assert host.preflight().problems == []
    assert host.stage().reason is None
    assert not ownership.FOLDER.exists()
    host.provision(level_zero_version=NEXT)
    assert host.versions()[RUNTIME] == NEXT


def test_a_host_from_the_first_release_loses_only_what_its_record_has_a_file_of(host, first_release):
    remove(stack=True)
    assert host.snapshot() == first_release


@pytest.mark.usefixtures("in_use")
@pytest.mark.parametrize("kind", ["packages", "kept-packages", "holds"])
def test_a_damaged_record_stops_a_removal_before_a_package_moves(host, kind):
    host.provision(consent=True)
    before = host.versions()
    (ownership.FOLDER / f"{kind}.json").write_text('{"schema": 1, "claims": []}')
    with pytest.raises(XpuciError, match=f"{kind}.json is damaged"):
        remove(stack=True)
    assert host.versions() == before
