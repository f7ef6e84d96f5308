import pytest


def test_only_this_jobs_containers_are_removed(job):
    job.stage("containers", "left-over")
    assert job.run("teardown", name="xpu", status="success").status == 0
    assert job.calls("docker", "ps")[0][-1] == "--filter=label=xpuci.actions.job=7/xpu-01"
    assert job.calls("docker")[1:] == [["stop", "left-over"], ["logs", "left-over"], ["rm", "--volumes", "left-over"]]
    assert not job.calls("xpuci")


@pytest.mark.parametrize("status", ["failure", "cancelled"])
def test_a_bad_ending_leaves_a_bundle(job, status):
    assert job.run("teardown", name="xpu", status=status).status == 0
    assert (job.logs / "xpuci-bundle.tar.gz").exists()


def test_a_container_that_will_not_stop_fails_the_job_and_leaves_a_bundle(job):
    job.stage("containers", "left-over")
    job.stage("stuck")
    assert job.run("teardown", name="xpu", status="success").refused("docker stop left-over")
    assert (job.logs / "xpuci-bundle.tar.gz").exists()


def test_a_failed_bundle_is_only_a_warning(job):
    (job.folder / "bin/xpuci").write_text("#!/bin/sh\nexit 3")
    step = job.run("teardown", name="xpu", status="failure")
    assert step.status == 0
    assert "::warning::The logs come without" in step.log
