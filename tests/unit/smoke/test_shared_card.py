"""A card on which a colleague's program keeps its data. The kernel's accounts are files in the format of fdinfo."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lab.kernel_readers import reads
from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.hardware import container_access, occupants
from plugins.module_utils.xpuci.hardware.pci import Card
from plugins.module_utils.xpuci.smoke import gpu, measure
from plugins.module_utils.xpuci.smoke.target import Target
from plugins.module_utils.xpuci.smoke.trouble import TroubleError
from plugins.module_utils.xpuci.upgrade import verdict

A = Card("0000:1b:00.0", 0xE20B, "xe", render_node="renderD128")
B = Card("0000:3b:00.0", 0xE20B, "xe", render_node="renderD129")
WHOLE = "echo @memory card=$4 wrong=0 tested=10164 of=11625"
SAMPLE = """[ $3 = speed ] && metric=compute || metric=card-to-card
for card in "${@:4}"; do echo @sample card=$card metric=$metric value=9; done"""
NO_ROOM = "echo @turn card=$4; echo @error call=zeContextMakeMemoryResident code=0x70000003; exit 1"


class Machine:
    def __init__(self, folder):
        self.folder = folder
        (folder / "proc").mkdir()

    def open(self, card, accounts, descriptor=3):
        process_folder = self.folder / "proc/4242"
        for name in ("fd", "fdinfo"):
            (process_folder / name).mkdir(parents=True, exist_ok=True)
        (link := process_folder / f"fd/{descriptor}").unlink(missing_ok=True)
        link.symlink_to(container_access.DRI / card.render_node)
        heading = f"pos:\t0\nflags:\t02100002\ndrm-client-id:\t7\ndrm-pdev:\t{card.address}\n"
        (process_folder / f"fdinfo/{descriptor}").write_text(f"{heading}{accounts}\n")

    def card_checks(self, script):
        program = self.folder / "ze_check"
        program.write_text(f'#!/bin/bash\necho "${{@:3}}" >>{self.folder}/ran\n{script}\necho @done\n')
        program.chmod(0o755)
        target = Target(None, None, None, {}, (A.address, B.address), 2, False, 60)
        return gpu.CardChecks(target, SimpleNamespace(build=lambda _: program), [A, B], {"PATH": process.SYSTEM_PATH})

    def ran(self):
        return (self.folder / "ran").read_text().splitlines()

    def measure(self):
        card_checks = self.card_checks(SAMPLE)
        findings = [gpu.checks.KERNEL.passed("Right."), *card_checks.speed()]
        report = Report(findings)
        report.measurements = measure.summarise(card_checks.samples)
        return report


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setattr(occupants, "_PROC", tmp_path / "proc")
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("accounts", "mib"),
    [
        ("drm-total-vram0:\t9000 MiB\ndrm-resident-vram0:\t9000 MiB", 9000),
        ("drm-total-local0:\t2700188 KiB", 2636),
        ("drm-total-vram0:\t400 MiB\ndrm-total-vram1:\t419430400", 800),
        ("drm-total-vram0:\t24 MiB\ndrm-total-gtt:\t9000 MiB\ndrm-total-cycles-ccs:\t7655183225", None),
        ("", None),
    ],
)
def test_only_a_program_with_much_in_the_cards_own_memory_occupies_it(machine, accounts, mib):
    machine.open(A, accounts)
    assert occupants.largest(A) == (mib and occupants.Occupant(4242, mib))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(noise=st.text(st.characters(codec="utf-8")))
def test_no_other_line_hides_an_occupant(machine, noise):
    machine.open(A, f"{noise}\ndrm-total-vram0:\t9000 MiB")
    assert occupants.largest(A)


@reads("hardware.occupants.largest")
def test_a_file_that_this_process_has_open_is_found_in_the_real_kernels_accounts(tmp_path, monkeypatch):
    monkeypatch.setattr(container_access, "DRI", tmp_path)
    monkeypatch.setattr(occupants, "_mib", lambda accounts, _: 9000 if "mnt_id:" in accounts else 0)
    with Path(tmp_path / A.render_node).open("w"):
        assert occupants.largest(A).pid == os.getpid()


def test_the_memory_test_leaves_an_occupied_card_alone_and_names_the_process(machine):
    machine.open(A, "drm-total-vram0:\t9000 MiB")
    [warning] = [finding for finding in machine.card_checks(WHOLE).memory() if finding.status == "warn"]
    assert machine.ran() == [f"memory {B.address}"]
    assert "process 4242" in warning.summary


@pytest.mark.parametrize(("tested", "status"), [(10164, "pass"), (6534, "warn")])
def test_a_memory_test_that_had_to_leave_blocks_out_is_no_pass(machine, tested, status):
    findings = machine.card_checks(WHOLE.replace("10164", str(tested))).memory()
    assert {finding.status.value for finding in findings} == {status}


def test_an_occupied_cards_speed_is_not_measured(machine):
    machine.open(A, "drm-total-vram0:\t9000 MiB")
    machine.measure()
    assert machine.ran() == [f"speed {B.address}"]


def test_a_program_that_starts_during_an_upgrade_does_not_get_it_rejected(machine):
    baseline = machine.measure().to_json()
    machine.open(A, "drm-total-vram0:\t9000 MiB")
    assert verdict.judge(machine.measure, baseline, 20).problems == []


def test_a_card_that_another_program_has_filled_is_not_blamed(machine):
    machine.open(A, "drm-total-vram0:\t11600 MiB")
    with pytest.raises(TroubleError, match="process 4242"):
        machine.card_checks(NO_ROOM).level_zero("kernel", [A])


def test_a_card_that_refuses_memory_with_no_one_on_it_fails(machine):
    assert machine.card_checks(NO_ROOM).level_zero("kernel", [A]).fault(A.address)
