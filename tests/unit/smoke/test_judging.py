"""No output of a check program passes unless it holds the right answer, and reports keep any text as text."""

import json
import xml.etree.ElementTree as ET

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci.cli.main import main
from plugins.module_utils.xpuci.findings import Check, Report
from plugins.module_utils.xpuci.process import Result
from plugins.module_utils.xpuci.render import junit, markdown, table
from plugins.module_utils.xpuci.smoke import answer, cpu
from plugins.module_utils.xpuci.smoke.transcript import Transcript

SEED = 12345
RIGHT = f"@answer card=a wrong=0 of=65536 digest={answer.digest(SEED)}\n"


def said(text, status=0):
    return Transcript(Result(status, text, ""), SEED, 60)


@pytest.mark.parametrize(
    ("text", "status", "tiles", "fault"),
    [
        (f"{RIGHT}@done\n", 0, 1, None),
        (f"{RIGHT}@done\n", 0, 2, "ran on 1 of 2 devices"),
        ("@done\n", 0, 1, "did not find the device"),
        (
            f"@answer card=a wrong=0 of=65536 digest={answer.digest(SEED + 1)}\n@done\n",
            0,
            1,
            "computed wrong answers (0 of 65536)",
        ),
        (f"{RIGHT}@done\n", None, 1, "hung: no answer in 60 s"),
        (f"{RIGHT}@done\n", -6, 1, "crashed: Aborted"),
    ],
)
def test_a_cards_verdict(text, status, tiles, fault):
    assert said("@device card=a\n" * tiles + text, status).fault("a") == fault


@given(st.integers(0, len(RIGHT) + 4), st.text(max_size=20))
def test_output_that_is_cut_short_never_passes(length, noise):
    assert said(noise + f"\n{RIGHT}@done"[:length]).fault("a")


@pytest.mark.parametrize(
    ("text", "status", "required", "verdict"),
    [
        ("@tiles wrong=0 of=256\n@done\n", 0, True, "pass"),
        ("@tiles wrong=3 of=256\n@done\n", 0, False, "fail"),
        ("@denied errno=1\n@done\n", 0, True, "fail"),
        ("@denied errno=1\n@done\n", 0, False, "skip"),
        ("", -4, True, "fail"),
        ("@done\n", 0, True, "fail"),
    ],
)
def test_amx(text, status, required, verdict):
    assert cpu.judge_amx(said(text, status), required).status == verdict


def test_a_numa_node_that_is_gone():
    assert (cpu.numa({0: "0-3"}, 0).status, cpu.numa({0: "0-3"}, 1).status) == ("pass", "fail")


@given(st.text() | st.just("\x1b[2J<script>|`\n::error::"))
def test_any_text_stays_text(text):
    report = Report([Check("x", "").failed(text, evidence=text, remedy=text)])
    assert len(ET.fromstring(junit.render(report, title=text)).findall(".//failure")) == 1
    assert "\x1b" not in table.render(report) + markdown.render(report, title="t")
    assert Report.from_json(json.loads(json.dumps(report.to_json()))) == report


@pytest.mark.parametrize(
    "arguments",
    [["smoke", "--level", "deep"], ["smoke", "--expect-gpus", "-1"], ["doctor", "--junit", "/no/such/file"], []],
)
def test_misuse_exits_with_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


def test_an_error_is_json_too(capsys):
    assert main(["doctor", "--root", "/no/such/folder", "--json"]) == 2
    assert json.loads(capsys.readouterr().out)["status"] == "unknown"
