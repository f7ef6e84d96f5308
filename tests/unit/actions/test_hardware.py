import os
import re
import time
from types import SimpleNamespace

import pytest
from xpuci_actions import hardware

PASSED = '<testcase name="a"/>'


def report(job, *cases, python="3.12"):
    job.stage(f"out{python}/tests.xml", f'<testsuites tests="9"><testsuite>{"".join(cases)}</testsuite></testsuites>')


@pytest.fixture
def run(job, checkout):
    def start(built=None, **inputs):
        folder, digest = built or job.artifact(checkout.commit)
        usual = {"commit": checkout.commit, "source": checkout.folder, "image": job.image, "command": "pytest"}
        usual |= {"docker_args": "--device /dev/dri", "artifact": folder, "digest": digest}
        return job.run("test", **usual | inputs)

    return start


def test_every_wheel_is_tested_and_counted(job, checkout, run):
    report(job, PASSED, python="3.10")
    report(job, PASSED, PASSED)
    built = job.artifact(checkout.commit, ["3.10", "3.12"])
    assert run(built).outputs == {"tests": "3", "passed-digest": built[1]}


def test_one_wheels_tests_do_not_clear_another(job, checkout, run):
    report(job, PASSED, python="3.10")
    assert run(job.artifact(checkout.commit, ["3.10", "3.12"])).refused("cp312-linux_x86_64.whl ran no test")


def test_a_checkout_can_be_tested_without_wheels_and_clears_none(job, run):
    report(job, PASSED, python="")
    assert run(("", ""), image="sglang-xeon:7").outputs == {"tests": "1", "passed-digest": ""}


def test_a_swapped_wheel_is_refused(job, checkout, run):
    built = job.artifact(checkout.commit)
    swapped = job.wheel("artifact/dist", code="other")
    assert run(built).refused(f"changed, missing or added: {swapped.name}")
    assert not job.calls("docker")


def test_a_swapped_artifact_with_a_manifest_to_match_is_refused(job, checkout, run):
    (_, digest), (swapped, _) = job.artifact(checkout.commit), job.artifact(checkout.commit, name="other", code="x")
    assert run((swapped, digest)).refused("not the artifact that was built")
    assert not job.calls("docker")


def test_a_digest_without_its_artifact_is_never_passed_on(job, run):
    report(job, PASSED, python="")
    assert run(artifact="").refused("`artifact` is empty")


def test_a_wheel_of_the_wrong_commit_is_refused(job, run):
    assert run(job.artifact("e" * 40)).refused("Wrong commit: the wheels were built from eeee")
    assert not job.calls("docker")


def test_a_checkout_of_the_wrong_commit_is_refused(job, checkout, run):
    assert run(job.artifact("e" * 40), commit="e" * 40).refused(f"holds {checkout.commit}")
    assert not job.calls("docker")


def test_the_caller_cannot_select_a_cpu_by_accident(job, run):
    report(job, PASSED)
    run(docker_args="--env ONEAPI_DEVICE_SELECTOR=opencl:cpu", environment="ONEAPI_DEVICE_SELECTOR=*:*")
    [call] = job.calls("docker", "run")
    assert [word for word in call if "SELECTOR" in word][-1] == "--env=ONEAPI_DEVICE_SELECTOR=level_zero:gpu"


def test_the_container_is_unprivileged_and_can_write_only_its_results(job, run):
    report(job, PASSED)
    run()
    [call] = job.calls("docker", "run")
    assert {f"--user={os.getuid()}:{os.getgid()}", "--security-opt=no-new-privileges"} <= set(call)
    assert [word.split(":")[1] for word in call if word.startswith("--volume") and word[-3:] != ":ro"] == ["/out"]


@pytest.mark.parametrize("case", ['<testcase><skipped message="no GPU"/></testcase>', '<testcase status="notrun"/>'])
def test_a_skip_is_refused_unless_allowed(job, run, case):
    report(job, PASSED, case)
    assert run().refused("skipped 1 tests")
    assert run(allow_skipped="true").outputs["tests"] == "1"


def test_a_run_with_no_tests_is_refused(job, run):
    assert run().refused("ran no test")
    report(job)
    assert run().refused("ran no test")
    report(job, "<testcase><skipped/></testcase>")
    assert run(allow_skipped="true").refused("ran no test")


@pytest.mark.parametrize("tag", ["failure", "error"])
def test_a_failure_that_the_command_swallowed_is_refused(job, run, tag):
    report(job, PASSED, f"<testcase><{tag}/></testcase>")
    assert run().refused("hold 1 failed tests")


def test_a_truncated_report_is_refused(job, run):
    job.stage("out3.12/tests.xml", f"<testsuite>{PASSED}")
    assert run().refused("is not JUnit XML")


def test_a_huge_report_is_refused_unread(job, run, monkeypatch):
    monkeypatch.setattr("xpuci_actions.junit.MAX_BYTES", 10)
    report(job, PASSED)
    assert run().refused("is larger than")


def test_a_failed_command_keeps_its_reports_and_log(job, run):
    report(job, PASSED)
    job.stage("status", "139")
    assert run().refused("exit status 139")
    assert sorted(path.suffix for path in job.logs.rglob("*.*")) == [".log", ".xml"]


def test_a_hang_ends_with_a_gentle_stop(job, run, monkeypatch):
    job.stage("hang")
    monkeypatch.setattr(hardware, "time", SimpleNamespace(monotonic=lambda: time.monotonic() - 3600))
    assert run().refused("ran out of time")
    assert [call[0] for call in job.calls("docker")] == ["run", "ps", "stop", "logs", "rm"]


def test_the_runner_ignores_commands_while_tests_print(job, run):
    report(job, PASSED)
    assert re.fullmatch(r"::stop-commands::(\w{32})\n\n::\1::\n", run().log)
