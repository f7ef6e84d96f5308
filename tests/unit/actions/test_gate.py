import json

import pytest


def needs(**jobs):
    """A job is its result, or the `tests` output of a success."""
    return json.dumps(
        {
            name: {"result": job, "outputs": {}}
            if isinstance(job, str)
            else {"result": "success", "outputs": {"tests": str(job)}}
            for name, job in jobs.items()
        }
    )


def test_the_gate_opens_when_all_passed_and_tests_ran(job):
    step = job.run("gate", needs=needs(build="success", test=12))
    assert step.status == 0
    assert "| test | success | 12 |" in step.summary


@pytest.mark.parametrize("result", ["failure", "cancelled", "skipped", "something-new"])
def test_a_job_that_did_not_succeed_closes_the_gate(job, result):
    assert job.run("gate", needs=needs(xpu=result, xeon=3)).refused(f"xpu ended as {result}")


def test_may_skip_excuses_a_skip_and_nothing_else(job):
    assert job.run("gate", needs=needs(a="skipped", b="skipped", c=1), may_skip="a, b").status == 0
    assert job.run("gate", needs=needs(a="failure", c=1), may_skip="a").refused("a ended as failure")


def test_a_run_with_no_tests_is_refused(job):
    assert job.run("gate", needs=needs(build="success")).refused("no job reports a passed test")
    assert job.run("gate", needs=needs(test="skipped"), may_skip="test").refused("no job reports a passed test")


def test_one_jobs_tests_do_not_cover_for_another_that_ran_none(job):
    assert job.run("gate", needs=needs(xpu=0, xeon=3)).refused("xpu ran no test")


def test_a_gate_over_builds_can_do_without_tests(job):
    assert job.run("gate", needs=needs(build="success"), require_tests=" False ").status == 0


def test_a_misspelt_may_skip_is_refused(job):
    assert job.run("gate", needs=needs(test=1), may_skip="tset").refused("names tset")


@pytest.mark.parametrize("text", ["{}", "Object", "[1]", '{"test": "success"}', "null"])
def test_needs_without_jobs_never_opens_the_gate(job, text):
    assert job.run("gate", needs=text, require_tests="false").refused("toJSON(needs)")
