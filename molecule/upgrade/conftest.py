import pytest

from lab.traffic import Traffic


@pytest.fixture(autouse=True)
def no_job_is_lost(lab, tmp_path):
    """Jobs flow during every test. Each must succeed, and the hook's own check means that its card was right."""
    lab.set_variables(fleet_report_folder=str(tmp_path))
    with Traffic(lab, ["mooncake-xpu"], ["sleep 10"], pause=10) as traffic:
        yield traffic
    assert {job.result for job in traffic.jobs} == {"succeeded"}, [
        job.log for job in traffic.jobs if job.result != "succeeded"
    ]
