"""The cache of check programs, with the machine's real gcc and linker."""

import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.waiting import wait_for
from plugins.module_utils.xpuci.smoke import build_inputs, program_cache, toolchain
from plugins.module_utils.xpuci.smoke.toolchain import Recipe, Toolchain
from plugins.module_utils.xpuci.smoke.trouble import TroubleError


class Workshop:
    """A program that prints the sum of a header's number, a library's and a flag's."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "compiler"
        (self.home / "bin").mkdir(parents=True)
        self.header, self.library = folder / "number.h", folder / "libnumber.a"
        self.header.write_text("#define HEADER 1\n")
        self.make_library(10)
        main = '#include <stdio.h>\n#include <number.h>\nint number(void);\nint main() { printf("%d", SUM); }\n'
        (folder / "main.c").write_text(main.replace("SUM", "HEADER + number() + FLAG"))

    def make_library(self, number):
        (self.folder / "number.c").write_text(f"int number(void) {{ return {number}; }}\n")
        subprocess.run("gcc -c number.c && ar rcs libnumber.a number.o", shell=True, cwd=self.folder, check=True)

    def recipe(self, flag=100):
        link = f"gcc -DFLAG={flag} -I{self.folder} {self.folder}/main.c -o sum -L{self.folder} -lnumber"
        return Recipe("sum", ("answer.h",), ("gcc -x c -c answer.h -o kernels.spv", link))

    def build(self, flag=100, always_compile=False):
        """As a new process would."""
        toolchain._compiled.clear()
        return Toolchain(self.home, always_compile).build(self.recipe(flag))

    def result(self, **options):
        return subprocess.run([self.build(**options)], capture_output=True, text=True, check=True).stdout

    def trouble(self, **options):
        with pytest.raises(TroubleError) as raised:
            self.build(**options)
        return raised.value.finding

    def put_on_path(self, name, script):
        (self.home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.home / "bin" / name).chmod(0o755)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(toolchain, "SYSTEM_CACHE", tmp_path / "cache/programs")
    return Workshop(tmp_path)


def made_at(program):
    return program.stat().st_ctime_ns


def test_a_program_whose_inputs_stand_is_not_compiled_again(shop):
    assert made_at(shop.build()) == made_at(shop.build())


def test_the_full_level_compiles_although_nothing_has_changed(shop):
    assert made_at(shop.build()) < made_at(shop.build(always_compile=True))


def test_the_full_level_compiles_once_for_all_runners(shop):
    first = made_at(shop.build(always_compile=True))
    assert made_at(Toolchain(shop.home, always_compile=True).build(shop.recipe())) == first


def test_a_header_that_changes_and_keeps_its_size_and_date_is_compiled_in(shop):
    shop.build()
    before = shop.header.stat()
    shop.header.write_text("#define HEADER 2\n")
    os.utime(shop.header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert shop.result() == "112"


def test_a_header_that_changes_during_the_build_is_compiled_in_next_time(shop):
    edit = f"grep -q 2 {shop.header} || echo '#define HEADER 2' >{shop.header}"
    shop.put_on_path("gcc", f'{shutil.which("gcc")} "$@" || exit\n[ ! -e sum ] || {edit}')
    assert shop.result() == "111"
    assert shop.result() == "112"


def test_a_changed_library_is_linked_in(shop):
    shop.build()
    shop.make_library(20)
    assert shop.result() == "121"


def test_a_changed_flag_is_compiled_in(shop):
    shop.build()
    assert shop.result(flag=200) == "211"


@pytest.mark.parametrize("name", ["gcc", "cc1", "as", "ld", "stdio.h", "libc.so", "libmpfr.so"])
def test_the_compilers_parts_and_their_own_libraries_are_inputs(shop, name):
    inputs = json.loads(shop.build().with_name("manifest.json").read_text())["inputs"]
    present = [path.rpartition("/")[2] for path, stamp in inputs.items() if stamp != "missing"]
    assert any(found == name or found.startswith(f"{name}.") for found in present)


@pytest.mark.parametrize("program", ["gcc", "as"])
def test_a_broken_program_that_appears_earlier_on_the_path_is_found(shop, program):
    shop.build()
    shop.put_on_path(program, "echo 'error: out of order' >&2; exit 1")
    assert "error: out of order" in shop.trouble().evidence


def test_a_file_of_options_that_appears_beside_the_compiler_leads_to_a_new_build(shop):
    before = made_at(shop.build())
    (shop.home / "bin/icpx.cfg").touch()
    assert made_at(shop.build()) > before


def test_a_compiler_that_makes_nothing_is_found(shop):
    shop.put_on_path("gcc", "exit 0")
    assert "has made no sum" in shop.trouble().summary


@pytest.mark.parametrize("lost", ["header", "library"])
def test_a_lost_input_is_named_and_blames_no_card(shop, lost):
    shop.build()
    getattr(shop, lost).unlink()
    finding = shop.trouble()
    assert finding.status == "skip"
    assert f"Changed since it last compiled: {getattr(shop, lost)}" in finding.evidence


DAMAGE = {
    "empty program": "truncate --size=0 sum",
    "one byte of the program": "printf x | dd of=sum bs=1 seek=4200 conv=notrunc status=none",
    "short kernels": "truncate --size=100 kernels.spv",
    "no kernels": "rm kernels.spv",
    "program's mode": "chmod 644 sum",
    "kernels' mode": "chmod 600 kernels.spv",
    "folders' modes": "chmod 700 . .. ../..",
    "no manifest, as release 0.1.0 left it": "rm manifest.json; truncate --size=9 sum",
    "manifest of another shape": 'echo \'{"schema": 1, "products": [], "inputs": 3}\' >manifest.json; : >sum',
    "manifest that lists nothing": 'echo \'{"schema": 1, "products": {}, "inputs": {}}\' >manifest.json; : >sum',
    "a file in the folder's place": 'rm -r "$PWD"; touch "$PWD"',
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_mends_itself(shop, damage):
    program = shop.build()
    kernels = program.with_name("kernels.spv")
    whole = kernels.read_bytes()
    subprocess.run(DAMAGE[damage], shell=True, cwd=program.parent, check=True)
    assert shop.result() == "111"
    assert kernels.read_bytes() == whole
    assert {path.stat().st_mode & 0o777 for path in (kernels, *program.parents[:3])} == {0o755}


def test_a_cache_that_cannot_be_written_is_named(shop):
    cache = shop.build().parents[1]
    shutil.rmtree(cache)
    cache.touch()
    assert f"{cache} cannot be written" in shop.trouble().summary


def test_a_host_with_no_compiler_is_told_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(toolchain.paths, "COMPILER_LINK", tmp_path / "link")
    monkeypatch.setattr(toolchain, "LATEST_COMPILER", tmp_path / "latest")
    with pytest.raises(TroubleError, match="no icpx") as raised:
        Toolchain.find()
    assert "site.yml" in raised.value.finding.remedy


def test_only_the_newest_builds_are_kept(shop):
    folders = [shop.build(flag).parent for flag in range(program_cache.KEPT_BUILDS + 2)]
    assert set(folders[0].parent.glob("sum-*")) == set(folders[-program_cache.KEPT_BUILDS :])


def test_what_a_killed_build_left_goes_with_the_next(shop):
    scratch = shop.build().parents[1] / ".sum.scratch"
    (scratch / "icpx-1").mkdir(parents=True)
    shop.build(always_compile=True)
    assert not scratch.exists()


def test_runners_that_start_together_compile_once(shop):
    log = shop.folder / "calls"
    shop.put_on_path("gcc", f'echo >>{log}; exec {shutil.which("gcc")} "$@"')
    recipe = replace(shop.recipe(), commands=shop.recipe().commands[1:])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: Toolchain(shop.home).build(recipe), range(4)))
    assert log.read_text() == "\n"


@given(st.text())
def test_whatever_a_compiler_prints_yields_only_absolute_inputs(tmp_path_factory, printed):
    scratch = tmp_path_factory.getbasetemp() / "no-scratch"
    inputs = build_inputs.collect(scratch, f"{printed} /{printed * 300}", "/bin", ["gcc"])
    assert all(name.startswith("/") for name in inputs)


def test_a_program_that_was_begun_early_is_compiled_once(shop):
    shop.put_on_path("gcc", f'echo "$*" >>{shop.folder}/calls; exec {shutil.which("gcc")} "$@"')
    tools = Toolchain(shop.home, always_compile=True)
    with tools.building(shop.recipe()):
        program = tools.build(shop.recipe())
    assert subprocess.run([program], capture_output=True, text=True, check=True).stdout == "111"
    assert (shop.folder / "calls").read_text().count("-o sum") == 1


def test_a_failure_of_an_early_build_is_raised_only_where_the_program_is_needed(shop):
    shop.header.write_text("#error broken\n")
    tools = Toolchain(shop.home)
    with tools.building(shop.recipe()):
        pass
    with tools.building(shop.recipe()), pytest.raises(TroubleError):
        tools.build(shop.recipe())


def test_an_early_build_that_is_not_needed_is_killed_and_leaves_nothing(shop):
    shop.put_on_path("gcc", f"echo $$ >{shop.folder}/draft; mv {shop.folder}/draft {shop.folder}/pid; exec sleep 5000")
    with Toolchain(shop.home).building(shop.recipe()):
        wait_for((shop.folder / "pid").exists, "the compiler to start")
    with pytest.raises(ProcessLookupError):
        os.kill(int((shop.folder / "pid").read_text()), 0)
    assert list(toolchain.SYSTEM_CACHE.glob("*.scratch")) == []


def test_an_early_build_that_is_not_needed_stops_waiting_for_anothers(shop):
    entry = program_cache.Entry(toolchain.SYSTEM_CACHE, "sum", "any")
    stop = threading.Event()
    stop.set()
    with entry.locked(), pytest.raises(TimeoutError), entry.locked(stop):
        pytest.fail("The lock is taken.")
