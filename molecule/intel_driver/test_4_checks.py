"""xpuci's checks on Intel's driver. All of their work is done, except that no kernel runs and no byte is copied."""

import pytest

from lab import machine
from lab.intel_driver import stack
from lab.machine import MIB, Machine, a770, b580, igpu, max1550
from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.smoke.transcript import Transcript

ONE, TWO = machine.addresses(2)
INTEGRATED = "0000:00:02.0"
# The cards of the runners first and second.
MACHINES = {
    "b580": machine.server(b580, 2),
    "a770": machine.server(a770, 2),
    "max": machine.server(max1550, 2),
    "a770+b580": Machine((a770(ONE), b580(TWO))),
    "max+b580": Machine((max1550(ONE), b580(TWO))),
    "integrated+a770+b580": Machine((igpu(INTEGRATED), a770(ONE), b580(TWO))),
}
WRONG = "computed wrong answers"
USER, SEED, SECONDS = "gha-runner-first", 1, 60


@pytest.fixture(params=MACHINES.values(), ids=MACHINES)
def cards(request, host):
    host.set_machine(request.param)
    # Otherwise a Max beside another card may be one device of two tiles, whose batches the shim cannot follow.
    host.list_first(ONE)
    return request.param.cards


def transcript_of(host, script, env):
    done = host.run(script, USER, check=False, env={"NEO_CACHE_PERSISTENT": 0, **(env or {})})
    transcript = Transcript(process.Result(done.returncode, done.stdout, done.stderr), SEED, SECONDS)
    assert transcript.mishap is None, f"{done.stdout}{done.stderr}"
    return transcript


def level_zero(host, task, addresses, env=None):
    files = f"{stack.program(host, 'ze_check')} {stack.program(host, 'kernels.spv')}"
    return transcript_of(host, f"timeout {SECONDS} {files} {SEED} {task} {' '.join(addresses)}", env)


def sycl(host, addresses, env=None):
    command = f"timeout {SECONDS} {stack.program(host, 'sycl_check')} {SEED} kernel {' '.join(addresses)}"
    selector = {"ONEAPI_DEVICE_SELECTOR": "level_zero:gpu"}
    return transcript_of(host, f"cd && . /etc/xpuci/oneapi.sh && {command}", selector | (env or {}))


def failures(report):
    return [finding for finding in report["findings"] if finding["status"] == "fail"]


def symptoms(report):
    return [finding for finding in failures(report) if finding["id"].startswith("smoke.")]


@pytest.mark.parametrize("program", [lambda host, both: level_zero(host, "kernel", both), sycl], ids=["ze", "sycl"])
def test_a_check_program_submits_to_every_tile_in_one_process(host, cards, program):
    transcript = program(host, [ONE, TWO])
    for card in cards:
        assert len(transcript.events("answer", card.address)) == card.tiles
        assert WRONG in transcript.fault(card.address)


def test_copies_are_tried_within_a_family(host):
    host.set_machine(MACHINES["b580"])
    assert {copy["card"] for copy in level_zero(host, "peers", [ONE, TWO]).events("copy")} == {ONE, TWO}


def test_cards_of_two_families_are_apart(host):
    host.set_machine(MACHINES["a770+b580"])
    assert {pair["card"] for pair in level_zero(host, "peers", [ONE, TWO]).events("apart")} == {ONE, TWO}


def test_each_runner_gets_its_own_card_and_a_wrong_answer_from_it(host, cards):
    report = host.xpuci("smoke --level quick")
    assert report["exit"] == 1
    assert [finding["device"] for finding in symptoms(report)] == [ONE, TWO], report
    for finding in symptoms(report):
        assert WRONG in finding["summary"]


@pytest.mark.parametrize("first", [ONE, TWO], ids=["max-first", "b580-first"])
def test_a_runner_beside_a_max_keeps_its_card_however_by_path_is_ordered(host, first):
    host.set_machine(MACHINES["max+b580"])
    host.list_first(first)
    [finding] = symptoms(host.xpuci("smoke --level quick --runner second"))
    assert finding["device"] == TWO
    assert WRONG in finding["summary"]


@pytest.mark.parametrize("hierarchy", ["FLAT", "COMPOSITE", "COMBINED"])
def test_both_tiles_of_a_max_are_counted_under_each_hierarchy(host, hierarchy):
    host.set_machine(MACHINES["max"])
    listing = level_zero(host, "list", [], {"ZE_FLAT_DEVICE_HIERARCHY": hierarchy})
    assert sum(int(device["tiles"]) for device in listing.events("device", ONE)) == 2


@pytest.mark.parametrize("model", ["b580", "a770"], ids=["backed-at-first-use", "backed-at-once"])
def test_the_memory_test_of_a_busy_card_covers_what_is_free(host, model):
    host.set_machine(MACHINES[model])
    host.break_card(ONE, "busy")
    [result] = level_zero(host, "memory", [ONE]).events("memory")
    assert 0 < int(result["tested"]) <= int(result["of"]) / 4


def test_the_speed_tasks_reach_their_end(host):
    host.set_machine(MACHINES["b580"])
    samples = level_zero(host, "speed", [ONE]).events("sample") + level_zero(host, "peer-speed", [ONE, TWO]).events(
        "sample"
    )
    assert {sample["metric"] for sample in samples} == {"host-to-card", "card-to-host", "compute", "card-to-card"}


def test_a_mask_that_aborts_the_driver_is_not_blamed_on_the_card(host):
    host.set_machine(MACHINES["b580"])
    environment = {"ZE_AFFINITY_MASK": "all"}
    report = host.xpuci("smoke --level quick --runner first", user=USER, env=environment)
    assert "ZE_AFFINITY_MASK" in failures(report)[0]["summary"], report
    assert [finding for finding in failures(report) if finding["device"]] == []


def test_the_doctor_fails_a_card_that_the_driver_leaves_out_for_its_link(host):
    host.set_machine(MACHINES["b580"])
    host.run(f"rm /dev/dri/by-path/pci-{ONE}-render")
    cause, *_ = failures(host.xpuci("smoke --level quick --runner first"))
    assert cause["id"].partition(".")[0] != "smoke"
    assert "by-path" in cause["summary"]


def test_the_doctor_fails_a_card_that_the_driver_leaves_out_for_its_bar(host):
    host.set_machine(MACHINES["b580"].changed(ONE, bar_bytes=256 * MIB))
    cause, symptom = failures(host.xpuci("smoke --level quick --runner first"))
    assert "Resizable BAR" in cause["remedy"]
    assert symptom["device"] == ONE


def test_the_kernels_of_both_programs_compile_for_every_family(host):
    host.set_machine(MACHINES["b580"])
    sycl(host, [ONE], {"SYCL_DUMP_IMAGES": 1})
    [dumped] = host.run("ls ~/*.spv", USER).stdout.split()
    for spirv in (stack.program(host, "kernels.spv"), dumped):
        said = host.run(f"ocloc compile -spirv_input -file {spirv} -device bmg,dg2,pvc -out_dir /tmp").stdout
        for family in ("bmg", "dg2", "pvc"):
            assert f"Build succeeded for : {family}." in said
