"""A host with no policy, and the real runner."""

import json


def test_a_forks_job_runs_no_step_and_its_log_names_the_setting(lab):
    host = lab["xpu-01"]
    # Release 0.1.0 stored the same, and admitted every job with it.
    assert json.loads(host.read("/etc/xpuci/cycle.json"))["policy"] is None
    event = {"pull_request": {"head": {"repo": {"full_name": "stranger/widgets"}}}}
    steps = [{"if": "always()", "run": "touch /tmp/fork-ran"}]
    job = lab.github.run(["mooncake-xpu"], steps, event_name="pull_request", event=event)
    assert job.result == "failed"
    assert "job_cycle_policy: {forks: true}" in job.log
    assert not host.exists("/tmp/fork-ran")
