import json
import shlex

import pytest
from xpuci_actions import container, oneapi
from xpuci_actions.setup import AMX_FINDING

from plugins.module_utils.xpuci.findings import Check, Report

KERNEL, AMX = Check("smoke.kernel", ""), Check(AMX_FINDING, "")
CARDS = ["0000:1b:00.0", "0000:3b:00.0"]


def smoke_says(job, *findings, cards=CARDS):
    report = Report(list(findings) or [KERNEL.passed("right answer")], {"cards": cards})
    job.stage("smoke.json", json.dumps(report.to_json()))


def test_a_healthy_runner_gives_its_flags_and_a_summary(job):
    smoke_says(job)
    step = job.run("setup", gpus=2, level="Standard", image="intel/sglang-dev:latest")
    assert step.outputs == {"docker-args": "--device /dev/dri --group-add 992", "gpus": "2", "amx": "false"}
    assert "right answer" in step.summary
    assert not step.exported
    assert job.calls("docker") == [["pull", "--quiet", "intel/sglang-dev:latest"]]
    assert job.calls("xpuci", "smoke")[0][2:] == ["--level", "standard", "--image", "intel/sglang-dev:latest"]


def test_a_failed_check_is_refused_with_its_cause(job):
    smoke_says(job, KERNEL.failed("0000:3b:00.0 computed garbage.\n::add-mask::x", remedy="Reseat it."))
    assert job.run("setup").refused("computed garbage.%0A::add-mask::x Reseat it.")


def test_a_runner_that_would_fall_back_to_its_cpu_is_refused(job):
    smoke_says(job, KERNEL.passed("SYCL ran on the CPU"), cards=[])
    assert job.run("setup").refused("needs 1 GPUs, and this runner has 0")


def test_too_few_cards_are_refused(job):
    smoke_says(job)
    assert job.run("setup", gpus=4).refused("needs 4 GPUs, and this runner has 2")


def test_a_check_that_could_not_tell_is_refused(job):
    smoke_says(job, KERNEL.skipped("no loader"))
    assert job.run("setup").refused("did not pass")


@pytest.mark.parametrize("text", ["", "[]", '{"schema": 2, "status": "pass", "findings": [], "facts": {}}'])
def test_an_unreadable_report_is_refused(job, text):
    job.stage("smoke.json", text)
    assert job.run("setup").refused("gave no report")


def test_a_runner_without_xpuci_is_refused(job):
    job.set(PATH=job.folder)
    assert job.run("setup").refused("has no `xpuci`")


def test_a_pull_is_tried_again_and_then_refused(job, monkeypatch):
    monkeypatch.setattr(container, "PULL_PAUSES", (0, 0, 0))
    job.stage("no-registry")
    assert job.run("setup", image="a/b").refused("could not be pulled")
    assert len(job.calls("docker", "pull")) == 3


@pytest.mark.parametrize("amx", [[], [AMX.skipped("The CPU has none.")], [AMX.warned("Denied.", remedy="")]])
def test_missing_amx_fails_or_skips_visibly_as_the_caller_chooses(job, amx):
    smoke_says(job, KERNEL.passed("fine"), *amx, cards=[])
    assert job.run("setup", gpus=0, amx="require").refused("AMX is not proven")
    step = job.run("setup", gpus=0, amx="optional")
    assert step.outputs["amx"] == "false"
    assert "::warning::AMX is not proven" in step.log
    assert "need AMX are skipped" in step.summary


def test_working_amx_is_reported(job):
    smoke_says(job, AMX.passed("tiles multiplied"), cards=[])
    assert job.run("setup", gpus=0, amx="require").outputs["amx"] == "true"


def test_the_hugging_face_token_is_mounted_and_never_printed(job):
    smoke_says(job)
    assert "token" not in job.run("setup", huggingface="true").outputs["docker-args"].replace(str(job.folder), "")
    token = job.stage("home/huggingface_token.txt", "hf_secret")
    step = job.run("setup", huggingface="true")
    assert f"--volume={token}:/run/huggingface-token:ro" in shlex.split(step.outputs["docker-args"])
    assert "hf_secret" not in repr(step)


def test_oneapi_exports_only_what_its_script_changes(job, monkeypatch):
    smoke_says(job)
    monkeypatch.setattr(oneapi, "SCRIPT", job.folder / "oneapi.sh")
    assert job.run("setup", oneapi="true").refused("this host has no")
    job.stage("oneapi.sh", "echo banner; export CMPLR_ROOT='/opt/a b' PATH=/first:/second:$PATH")
    assert job.run("setup", oneapi="true").exported == {"CMPLR_ROOT": "/opt/a b"}
    assert (job.folder / "PATH").read_text().split() == ["/second", "/first"]
