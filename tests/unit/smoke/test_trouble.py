"""A check that could not run is neither a pass nor a failed card."""

import errno
import os
import threading

import pytest

from lab.kernel_readers import reads
from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.hardware.pci import Card
from plugins.module_utils.xpuci.smoke import smoke_run, toolchain, trouble
from plugins.module_utils.xpuci.smoke.target import MASK, Target
from plugins.module_utils.xpuci.smoke.transcript import Transcript
from plugins.module_utils.xpuci.smoke.trouble import TroubleError
from plugins.module_utils.xpuci.spec import checks
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat
from plugins.module_utils.xpuci.spec.levels import Level

CARD = Card("0000:1b:00.0", 0xE20B, "xe", render_node="renderD128")
PLAIN = {"PATH": process.SYSTEM_PATH}
LOST = "echo @error call=zeCommandListAppendLaunchKernel code=0x70000001"


def run(script, environment=PLAIN, timeout=60):
    return Transcript.of(["/bin/sh", "-c", script], 1, timeout, environment, None)


def target(cards=None, environment=PLAIN):
    seat = Seat("one", "gha-runner", cards)
    host = HostConfig(cards=(CARD.address,), seats=(seat,))
    return Target(host, seat, None, environment, host.cards_of(seat), 1, False, 60)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("kill -KILL $$", "SIGKILL"),
        ("echo @error call=zeMemAllocHost code=0x70000002; exit 1", "short of memory"),
        ("echo 'what(): Resource temporarily unavailable' >&2; kill -ABRT $$", "short of memory, processes"),
        ("/bin/echo x >/dev/full", "No space left"),
    ],
)
def test_a_shortage_on_the_host_is_trouble_with_the_check(script, cause):
    with pytest.raises(TroubleError, match=cause):
        run(script)


@pytest.mark.parametrize(
    "script",
    [
        "kill -SEGV $$",
        f"{LOST}; echo Cannot allocate memory >&2; exit 1",
        "echo @answer card=a wrong=3 of=9 digest=1; kill -KILL $$",
    ],
)
def test_a_crash_a_lost_card_and_a_wrong_answer_stay_faults(script):
    assert run(script).fault("a")


def test_a_hang_on_a_host_that_lacks_nothing_stays_a_fault():
    assert "hung" in run("sleep 9", timeout=0.1).fault("a")


def test_a_crash_on_a_host_with_no_memory_left_is_trouble(tmp_path, monkeypatch):
    (tmp_path / "meminfo").write_text("MemTotal:       65536000 kB\nMemAvailable:      20480 kB\n")
    monkeypatch.setattr(trouble, "_MEMINFO", tmp_path / "meminfo")
    with pytest.raises(TroubleError, match="MiB of memory left"):
        run("kill -SEGV $$")


@reads("smoke.trouble.rule_out")
def test_the_memory_that_is_left_is_found_in_this_machines_own_file(monkeypatch):
    monkeypatch.setattr(trouble, "_LEAST_MEMORY_MIB", 1 << 30)
    with pytest.raises(TroubleError, match="MiB of memory left"):
        run("kill -SEGV $$")


def test_an_environment_that_breaks_every_program_is_trouble(tmp_path):
    (tmp_path / "libc.so.6").write_text("no library")
    with pytest.raises(TroubleError, match="programs that use no card"):
        run("echo @done", PLAIN | {"LD_LIBRARY_PATH": str(tmp_path)})


def test_a_variable_that_is_too_large_is_named_without_its_value():
    with pytest.raises(TroubleError, match="BUNDLE has 140000 bytes") as raised:
        run("echo @done", PLAIN | {"BUNDLE": "secret." * 20000})
    assert "secret" not in repr(raised.value.finding)


def test_a_program_that_may_not_be_executed_is_trouble(tmp_path):
    (tmp_path / "program").touch()
    with pytest.raises(TroubleError) as raised:
        Transcript.of([tmp_path / "program"], 1, 60, PLAIN, None)
    assert "noexec" in raised.value.finding.remedy


@pytest.fixture
def no_threads(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)


def test_a_program_that_cannot_be_timed_counts_as_not_started(no_threads):
    assert process.run(["sleep", "60"], timeout=60).start_error == errno.EAGAIN


def test_cards_that_get_no_thread_are_not_blamed(no_threads):
    with pytest.raises(TroubleError, match="no process slots"):
        trouble.at_once(str, [CARD])


def test_a_programs_words_need_no_temporary_folder(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", os.devnull)
    # As in the builds of Python that conda and uv bring.
    monkeypatch.delattr(os, "memfd_create", raising=False)
    assert process.run(["cat"], timeout=60, stdin=b"words").stdout == "words"


def test_a_run_that_meets_trouble_exits_with_3_and_names_no_card(monkeypatch):
    monkeypatch.setattr(smoke_run.pci, "find_cards", lambda: [CARD])
    monkeypatch.setattr(toolchain.Toolchain, "find", lambda **_: toolchain.Toolchain(toolchain.LATEST_COMPILER))
    monkeypatch.setattr(toolchain.Toolchain, "build", lambda *_: toolchain.Path("/bin/true"))
    report = smoke_run.run(target(environment={"BUNDLE": "x" * 140_000}), Level.QUICK, versions={"kernel": "6.17"})
    assert report.exit_status == 3
    assert [finding.id for finding in report.troubles] == ["smoke.run"]
    assert not any(finding.device for finding in report.findings)


def test_trouble_beside_a_failure_survives_the_way_through_json():
    findings = [checks.KERNEL.failed("Wrong.", remedy="Look."), checks.RUN.could_not_run("No room.", remedy="Free.")]
    assert Report.from_json(Report(findings).to_json()).inconclusive


def test_a_skip_without_a_remedy_is_no_trouble():
    assert Report([checks.KERNEL.passed("Right."), checks.PEER.skipped("Waived.")]).healthy


def test_a_runner_that_has_no_card_does_not_pass_the_count():
    assert [finding.status for finding in smoke_run.count_cards(target(cards=()), [CARD])] == ["fail"]


def test_an_empty_mask_is_replaced_since_it_would_show_every_card():
    assert target(cards=(CARD.address,), environment={MASK: ""}).needs_mask
