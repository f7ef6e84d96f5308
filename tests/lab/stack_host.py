"""A host with repositories of drivers and compilers. The real apt and dpkg install into a temporary folder."""

from dataclasses import replace

from plugins.module_utils.xpuci import packages
from plugins.module_utils.xpuci.provision import foreign_stack, sources
from plugins.module_utils.xpuci.provision.apt import Apt
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.spec.facts import KernelFacts
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.module_utils.xpuci.upgrade import deb_cache, give_back, installation, preparation, stack_state
from plugins.plugin_utils.plan import foreign_report
from plugins.plugin_utils.plan import stack as stack_plan

from . import planning
from .apt_root import AptRoot
from .vendors import repository
from .vendors.deb import Package

RUNTIME, COMPILER, RUNTIMES = "libze-intel-gpu1", "intel-oneapi-compiler-dpcpp-cpp-2025.3", "intel-oneapi-runtime"
OURS, NEXT, THEIRS = "26.30.1", "26.35.1", "26.41.1"
IGC, ICPX = "/usr/local/lib/libigc.so.2", "/opt/intel/oneapi/compiler/2025.3/bin/icpx"
PPA = "kobuk-team/intel-graphics/ubuntu"
ARC = planning.B580
MAX = replace(ARC, device_id=0x0BD5, driver="i915")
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
        self.variables = {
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

    def as_planned(self, card, variables):
        installed = packages.require_installed()
        return planning.host(
            self.variables | variables,
            cards=[card],
            kernels=KernelFacts(KERNEL, [KERNEL], {KERNEL: {card.address: True}}),
            docker="existing",
            foreign=foreign_stack.survey(),
            installed=Installed.of(installed),
            own_sources=sources.find(),
            stack=stack_state.read(installed),
        )

    def preflight(self, card=ARC, **variables):
        return foreign_report.assess(self.as_planned(card, variables))

    def plan(self, role="level_zero", consent=False, **variables):
        """What the controller foresees."""
        variables["level_zero_replace_existing"] = consent
        return stack_plan.packages_work(role, self.as_planned(self.card, variables))

    def prepare(self, role="level_zero", consent=False, no_rollback=False, **variables):
        variables |= {"level_zero_replace_existing": consent, "xpuci_allow_no_rollback": no_rollback}
        order = stack_plan.packages(role, self.as_planned(self.card, variables))
        return preparation.prepare(order, Apt(), lambda: None)

    def provision(self, role="level_zero", **options):
        plan = self.prepare(role, **options).plan
        installation.install([plan], Apt())
        stack_records.save_known_good(stack_records.known_good() | {role: plan.target})
        deb_cache.keep_only({sha256 for kept in stack_records.known_good().values() for sha256 in kept.files.values()})
        return plan


def remove(stack=False, check_mode=False):
    return give_back.give_back(stack, Apt(), check_mode)


def damage(sha256):
    """It is still a package that dpkg would install."""
    Package(*deb_cache.describe(sha256), relations={"Section": "altered"}).write(deb_cache.FOLDER).replace(
        deb_cache.path(sha256)
    )
