"""Someone has a driver or a compiler already: what preflight says, and what is refused."""

import pytest

from lab.stack_host import COMPILER, ICPX, IGC, MAX, NEXT, OURS, RUNTIME, THEIRS, compiler, driver, remove
from lab.vendors.deb import Package
from plugins.module_utils.xpuci import ownership
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import foreign_stack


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
    foreign_stack.BUILT_HEADER.touch()
    assert host.preflight(level_zero_route="preinstalled").problems == []


def test_a_preinstalled_runtime_may_have_the_name_that_it_has_in_intels_older_lts(host):
    host.publish("intel", Package("intel-level-zero-gpu", "1.3.27642"), Package("intel-opencl-icd", "23.43.27642"))
    host.install("intel-level-zero-gpu intel-opencl-icd=23.43.27642")
    host.card = MAX
    assert not host.plan(level_zero_route="preinstalled").is_due
    assert host.prepare(level_zero_route="preinstalled").plan is None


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


@pytest.mark.parametrize("step", ["plan", "prepare"])
def test_the_plan_and_the_host_each_refuse_by_themselves_and_change_nothing(host, in_use, step):
    with pytest.raises(XpuciError, match="level_zero_replace_existing"):
        getattr(host, step)()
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
