"""The job cycle's pure parts: admission, the listener's words, whose container is whose, and the back-off."""

import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.cache import CHECKOUT
from xpuci.cycle import containers, listener, quarantine, settings
from xpuci.cycle.policy import Policy

JOB = {
    "GITHUB_REPOSITORY": "Acme/Widgets",
    "GITHUB_EVENT_NAME": "push",
    "GITHUB_WORKFLOW_REF": "Acme/Widgets/.github/workflows/ci.yml@refs/heads/main",
}
STAMP = "2026-12-27 10:00:00Z"


def pull_request(source):
    return {"pull_request": {"head": {"repo": source and {"full_name": source}}}}


@pytest.mark.parametrize(
    ("policy", "event_name", "event", "refusal"),
    [
        (Policy(("acme/*",), ("push",), ("ci.yml@refs/heads/main",)), "push", {}, None),
        (Policy(repositories=("acme/gadgets",)), "push", {}, "repository"),
        (Policy(events=("schedule",)), "push", {}, "event"),
        (Policy(workflows=("ci.yml@refs/tags/*",)), "push", {}, "workflow"),
        (Policy(), "pull_request", pull_request("acme/widgets"), None),
        (Policy(), "pull_request_target", pull_request("fork/widgets"), "forks"),
        (Policy(), "pull_request", pull_request(None), "unknown repository"),
        (Policy(), "pull_request", None, "unknown repository"),
        (Policy(), "workflow_run", {"workflow_run": {"head_repository": {"full_name": "fork/widgets"}}}, "forks"),
        (Policy(forks=True), "pull_request", pull_request("fork/widgets"), None),
    ],
)
def test_admission(policy, event_name, event, refusal):
    found = policy.refusal(JOB | {"GITHUB_EVENT_NAME": event_name}, event)
    assert refusal in found if refusal else found is None


@pytest.mark.parametrize(
    "setting",
    [{"caches": "../other"}, {"caches": "/etc"}, {"path": "/a:/b"}, {"idle_check_seconds": 0}, {"policy": "yes"}],
)
def test_bad_settings(setting):
    assert len(settings.problems({f"job_cycle_{name}": value for name, value in setting.items()})) == 1


@given(st.text(max_size=30).filter(str.isprintable) | st.sampled_from(["Runner update in progress", "Not configured"]))
def test_a_jobs_name_cannot_pass_for_the_listeners_words(name):
    said = listener.Transcript()
    for line in (
        f"{STAMP}: Listening for Jobs",
        f"{STAMP}: Running job: {name}",
        name,
        f"{STAMP}: Job {name} completed with result: Failed",
    ):
        said.add(line)
    assert (said.job, said.result, said.updating, said.diagnosis) == (name.strip(), "failed", False, "")


@pytest.mark.parametrize(
    ("age", "dropped_at", "fetching"), [(5, "09:59:00", True), (500, "09:59:00", False), (5, "10:00:01", False)]
)
def test_a_job_that_is_being_fetched_is_seen(age, dropped_at, fetching):
    now = datetime(2026, 12, 27, 10, tzinfo=UTC).timestamp() + age
    timings = "MessageReceived_RunnerJobRequest:2026-12-27T10:00:00.1234567Z\n"
    assert (
        listener.is_fetching(timings, f"[2026-12-27 {dropped_at}Z INFO Runner] Skipping message Job.", now) is fetching
    )


@pytest.mark.parametrize(
    ("created", "folder", "label", "ours"),
    [
        (101, "", "one", True),
        (99, "", "one", False),
        (101, "/w/one/x", "two", False),
        (101, "/w/one/x", "", True),
        (101, "/w/one2", "", False),
    ],
)
def test_whose_container_it_is(created, folder, label, ours):
    assert containers.Container("id", "name", created, (folder,), label).is_from_job("one", Path("/w/one"), 100) is ours


def test_the_back_off_doubles_up_to_its_limit():
    assert [quarantine.back_off(setbacks, 300) for setbacks in (1, 2, 3, 7, 10**6)] == [5, 10, 20, 300, 300]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("run --rm image sh -c 'a b'", "run|--label|xpuci.runner=one|--rm|image|sh|-c|a b|"),
        (
            "-H run container create --device=xpuci.io/gpu=own i",
            "-H|run|container|create|--label|xpuci.runner=one|--device=xpuci.io/gpu=one|i|",
        ),
        ("exec name run", "exec|name|run|"),
        ("volume create run", "volume|create|run|"),
    ],
)
def test_the_docker_wrapper(typed, expected):
    wrapper = (CHECKOUT / "roles/job_cycle/files/docker.sh").read_text()
    fakes = "command() { echo docker; }; exec() { shift; printf '%s|' \"$@\"; exit; }"
    done = subprocess.run(
        ["bash", "-c", f"{fakes}; set -- {typed}\n{wrapper}"],
        env={"XPUCI_RUNNER": "one"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == expected
