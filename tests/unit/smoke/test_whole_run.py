"""Whole smoke runs. The check programs and `docker` are scripts, which a test can make misbehave."""

import os
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci.doctor import examination
from plugins.module_utils.xpuci.findings import Check, Report, Status
from plugins.module_utils.xpuci.hardware import cpu, occupants, pci
from plugins.module_utils.xpuci.hardware.pci import Card
from plugins.module_utils.xpuci.smoke import answer, blame, smoke_run, toolchain
from plugins.module_utils.xpuci.smoke.target import MASK, Target
from plugins.module_utils.xpuci.spec import checks
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat
from plugins.module_utils.xpuci.spec.levels import Level

A, B, C = ADDRESSES = "0000:1b:00.0", "0000:3b:00.0", "0000:5b:00.0"
B580, SEED = 0xE20B, 12345
# `fault` holds the test's own lines, and runs as each card's turn begins.
TURNS = f"""numbered=({" ".join(ADDRESSES)}) id={B580} wrong=0 digest={answer.digest(SEED)}
for number in ${{ZE_AFFINITY_MASK//,/ }}; do shown+=" ${{numbered[number]}}"; done
[ "$ZE_AFFINITY_MASK" ] || shown=${{FilterBdfPath:-$*}}
[ $task = list ] && {{ fault; for card in $shown; do echo @device card=$card; done; }}
for card; do (
    echo @turn card=$card; fault
    [ $task = kernel ] && for device in $card $extra; do echo @device card=$device id=$id; done
    case $task in
    kernel|sycl) echo @answer card=$card wrong=$wrong of=64 digest=$digest ;;
    memory) echo @memory card=$card wrong=$wrong tested=9 of=10 ;;
    speed) echo @sample card=$card metric=compute value=9 ;;
    peers) for to; do [ $to = $card ] || {{ wrong=0; fault; echo @copy card=$card to=$to wrong=$wrong; }}; done ;;
    esac; true
) || exit; done
echo @done
"""
PROGRAMS = {
    toolchain.LEVEL_ZERO: f"task=$3; shift 3\n{TURNS}",
    toolchain.SYCL: f"task=sycl; shift 2\n{TURNS}",
    toolchain.AMX: "task=amx wrong=0; fault; echo @tiles wrong=$wrong; echo @done",
}
# It runs the entry point on the host, with IN_IMAGE set.
DOCKER = """task=docker-$1 last=${!#}; fault
[ $1 = run ] || exit 0
until [[ $1 = --entrypoint=* ]]; do shift; done
IN_IMAGE=1 exec "${1#*=}" "${@:3}"
"""
LOST = "echo @error call=zeFence code=0x70000001; exit 1"


class Machine:
    def __init__(self, program, folder):
        self._program, self._folder = program, folder
        self.present = list(ADDRESSES)
        self.has_amx = True
        self.diagnosis = []

    def run(self, level="quick", fault=":", images=(), cards=ADDRESSES, own=None, waived=(), **target):
        for name, script in [("docker", DOCKER), *((recipe.name, text) for recipe, text in PROGRAMS.items())]:
            calls = self._program(name, f"fault() {{ {fault}; }}\n{script}")
            self.docker = calls if name == "docker" else self.docker
        host = HostConfig(cards=cards, seats=(Seat("one", "", own),), waived=tuple(check.id for check in waived))
        environment = {"PATH": os.environ["PATH"]}
        whole = Target(host, host.seats[0], None, environment, own or cards, len(cards), False, 20)
        return smoke_run.run(replace(whole, **target), Level(level), images, versions={"driver": "1"})

    def cards(self):
        return [Card(address, B580, "xe", render_node="renderD128") for address in self.present]

    def tools(self, **_):
        return SimpleNamespace(build=lambda recipe: self._folder / recipe.name, building=nullcontext, runtime=dict)


@pytest.fixture
def machine(host_root, program, tmp_path, monkeypatch):
    machine = Machine(program, tmp_path / "programs")
    monkeypatch.setattr(answer, "fresh_seed", lambda: SEED)
    monkeypatch.setattr(pci, "find_cards", machine.cards)
    monkeypatch.setattr(toolchain.Toolchain, "find", machine.tools)
    monkeypatch.setattr(occupants, "largest", lambda card: None)
    monkeypatch.setattr(blame, "unloadable_driver", lambda *_: None)
    monkeypatch.setattr(cpu, "flags", lambda: cpu.AMX_FLAGS if machine.has_amx else frozenset())
    monkeypatch.setattr(cpu, "numa_nodes", lambda: {0: "0-3"})
    monkeypatch.setattr(examination, "examine", lambda *_, **__: Report(machine.diagnosis))
    # Or root would ask this machine's own engine which images it has.
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    return machine


def failures(report):
    return [(finding.id, finding.device) for finding in report.failures]


def passed(report, check):
    return [finding.device for finding in report.findings if finding.id == check.id and finding.status is Status.PASS]


def on(task, card, then):
    return f'if [ "$task $card" = "{task} {card}" ]; then {then}; fi'


@pytest.mark.parametrize(
    ("level", "done", "left_out"),
    [
        ("quick", [checks.KERNEL], [checks.SYCL, checks.PEER, checks.MEMORY]),
        ("standard", [checks.KERNEL, checks.SYCL, checks.PEER], [checks.MEMORY]),
        ("full", [checks.KERNEL, checks.SYCL, checks.PEER, checks.MEMORY], []),
    ],
)
def test_each_level_adds_its_checks_on_every_card(machine, level, done, left_out):
    report = machine.run(level)
    assert report.healthy
    assert all(passed(report, check) == [A, B, C] for check in done)
    assert not any(passed(report, check) for check in left_out)


@pytest.mark.parametrize(
    ("task", "how", "check"),
    [
        ("kernel", "wrong=3", checks.KERNEL),
        ("kernel", "digest=1", checks.KERNEL),
        ("kernel", "id=1", checks.KERNEL),
        ("kernel", LOST, checks.KERNEL),
        ("sycl", "wrong=3", checks.SYCL),
        ("peers", "wrong=3", checks.PEER),
        ("peers", LOST, checks.PEER),
        ("memory", "wrong=3", checks.MEMORY),
        ("speed", LOST, checks.SPEED),
    ],
)
def test_a_fault_is_laid_on_its_own_card_and_found_once(machine, task, how, check):
    assert failures(machine.run("full", on(task, B, how))) == [(check.id, B)]


def test_a_card_that_hangs_fails_and_the_others_are_still_judged(machine):
    report = machine.run(fault=on("kernel", B, "sleep 60"), timeout=1.5)
    assert "hung: no answer in 1.5 s" in report.failures[0].summary
    assert passed(report, checks.KERNEL) == [A, C]


@pytest.mark.parametrize("task", ["kernel", "sycl"])
def test_cards_that_work_only_alone_fail_together_and_none_is_blamed(machine, task):
    report = machine.run("standard", f'if [ $task = {task} -a -z "$FilterBdfPath" ]; then {LOST}; fi')
    assert failures(report) == [(checks.TOGETHER.id, None)]


def test_a_waived_check_is_not_run_and_says_so(machine):
    report = machine.run("standard", on("peers", B, "wrong=3"), waived=[checks.PEER])
    assert report.healthy
    assert "smoke_waived_checks" in report.findings[-1].summary


def test_a_card_that_left_the_bus_fails_and_the_others_are_still_judged(machine):
    machine.present.remove(B)
    report = machine.run()
    assert failures(report) == [(checks.COUNT.id, B)]
    assert passed(report, checks.KERNEL) == [A, C]


def test_a_card_too_many_fails_the_count(machine):
    assert failures(machine.run(cards=(A, B))) == [(checks.COUNT.id, None)]


def test_a_runner_gets_the_mask_that_shows_its_own_cards(machine):
    assert machine.run(own=(A, C)).facts["affinity_mask"] == "0,2"


def test_a_mask_that_shows_a_neighbours_card_fails(machine):
    [failure] = machine.run(fault=f"extra={C}", own=(A,)).failures
    assert f"also shows {C}" in failure.summary


@pytest.mark.parametrize(("alone", "found"), [(":", (checks.TOGETHER.id, None)), (LOST, (checks.KERNEL.id, A))])
def test_a_card_that_no_mask_shows_is_tried_alone(machine, alone, found):
    assert failures(machine.run(fault=f"if [ $task = list ]; then shown=; else {alone}; fi", own=(A,))) == [found]


def test_a_driver_that_computes_nothing_cannot_pass(machine):
    [failure] = machine.run(environment={"ZE_ENABLE_NULL_DRIVER": "1"}).failures
    assert "ZE_ENABLE_NULL_DRIVER" in failure.summary


def test_a_host_that_is_out_of_memory_gets_no_verdict(machine):
    report = machine.run(fault="echo std::bad_alloc >&2; exit 1")
    assert report.inconclusive
    assert failures(report) == []


def test_the_doctors_cause_stands_first_and_a_full_disk_is_none(machine):
    machine.diagnosis = [Check(name, "").failed("Found.", remedy="") for name in ("host.disk", "card.binding")]
    report = machine.run(fault=on("kernel", B, "wrong=3"))
    assert failures(report) == [("card.binding", None), (checks.KERNEL.id, B)]


def test_an_image_runs_on_each_card_with_no_network(machine):
    assert passed(machine.run(images=["acme/ci"]), checks.IMAGE) == [A, B, C]
    assert ["--network=none" in call for call in machine.docker() if call.startswith("run")] == [True] * 3


def test_a_wrong_answer_in_an_image_is_noted_under_that_image(machine):
    report = machine.run(fault=on("kernel", B, '[ "$IN_IMAGE" ] && wrong=3'), images=["acme/ci"])
    assert failures(report) == [(checks.IMAGE.id, B)]
    assert [it["status"] for it in report.facts["images"]["acme/ci"]] == ["pass", "fail", "pass"]


def test_an_image_that_numbers_the_cards_otherwise_fails(machine):
    report = machine.run(fault=f'[ "$IN_IMAGE" ] && extra={C}', images=["acme/ci"], own=(A,))
    assert f"the runner's mask shows {C}" in report.failures[0].summary
    assert f"--env={MASK}=0" in machine.docker()[-1]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("case $task in docker-image|docker-pull) exit 1; esac", "cannot be had"),
        ("case $task in docker-run) exit 127; esac", "cannot start in acme/ci"),
        ("case $task in docker-run|docker-version) exit 1; esac", "Docker does not answer"),
    ],
)
def test_trouble_with_docker_blames_no_card(machine, fault, words):
    report = machine.run(fault=fault, images=["acme/ci"])
    assert words in report.troubles[0].summary
    assert failures(report) == []


def test_an_image_is_pulled_only_if_the_host_lacks_it(machine):
    machine.run(images=["acme/here", "acme/new"], fault='[ "$task $last" = "docker-image acme/new" ] && exit 1')
    assert [call for call in machine.docker() if call.startswith("pull")] == ["pull --quiet acme/new"]


def test_a_sound_xeon_passes_on_the_host_and_in_an_image(machine):
    report = machine.run("standard", cards=(), images=["acme/ci"])
    passes = [finding.id for finding in report.findings if finding.status is Status.PASS]
    assert passes == [checks.SYCL.id, checks.AMX.id, checks.NUMA.id, checks.IMAGE.id]


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("[ $task = sycl ] && wrong=3", checks.SYCL),
        ("[ $task = amx ] && wrong=3", checks.AMX),
        ('[ "$IN_IMAGE" ] && wrong=3', checks.IMAGE),
    ],
)
def test_a_xeons_wrong_answer_fails_its_own_check(machine, fault, check):
    assert failures(machine.run(fault=fault, cards=(), images=["acme/ci"])) == [(check.id, None)]


@pytest.mark.parametrize("cards", [(), ADDRESSES])
@pytest.mark.parametrize(("is_required", "found"), [(True, [(checks.AMX.id, None)]), (False, [])])
def test_a_cpu_without_amx_fails_only_where_amx_is_required(machine, cards, is_required, found):
    machine.has_amx = False
    assert failures(machine.run(cards=cards, require_amx=is_required)) == found
