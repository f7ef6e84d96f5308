"""Forks are refused unless the policy admits them, and the example policies fit their projects."""

from pathlib import Path

import pytest
import yaml

from lab import planning
from plugins.module_utils.xpuci.spec.policy import Policy

ROOT = Path(__file__).parents[3]
MAIN, BRANCH, PULL, TAG = "refs/heads/main", "refs/heads/release/v0.5", "refs/pull/7/merge", "refs/tags/v0.4.0"
OWN, FORK = "acme/widgets", "stranger/fork"
SGLANG, KERNELS, MOONCAKE = "sgl-project/sglang", "sgl-project/sgl-kernel-xpu", "kvcache-ai/Mooncake"
EVENTS_OF_A_FORK = [
    "pull_request",
    "pull_request_target",
    "pull_request_review",
    "pull_request_review_comment",
    "workflow_run",
]
# Dependabot's own jobs have the event `dynamic`. A called workflow has its caller's.
OTHER_EVENTS = ["push", "schedule", "workflow_dispatch", "merge_group", "release", "issue_comment", "dynamic"]


def parse(typed):
    return planning.settings(job_cycle_policy=typed).cycle.policy


def example(project):
    return parse(yaml.safe_load((ROOT / f"examples/policies/{project}.yml").read_text())["job_cycle_policy"])


def refusal(policy, repository, event_name, workflow, ref, source):
    job = {
        "GITHUB_REPOSITORY": repository,
        "GITHUB_EVENT_NAME": event_name,
        "GITHUB_WORKFLOW_REF": f"{repository}/.github/workflows/{workflow}@{ref}",
    }
    head, event = source and {"full_name": source}, {}
    if event_name == "workflow_run":
        event = {"workflow_run": {"head_repository": head}}
    elif event_name.startswith("pull_request"):
        event = {"pull_request": {"head": {"repo": head}}}
    return policy.refusal(job, event)


@pytest.mark.parametrize("event_name", EVENTS_OF_A_FORK)
@pytest.mark.parametrize("source", [FORK, None], ids=["fork", "deleted fork"])
def test_the_default_refuses_a_fork_and_names_a_setting_that_admits_it(event_name, source):
    job = (OWN, event_name, "ci.yml", PULL, source)
    setting = yaml.safe_load(refusal(Policy(), *job).split("`")[1])
    assert refusal(parse(setting["job_cycle_policy"]), *job) is None


@pytest.mark.parametrize("event_name", EVENTS_OF_A_FORK + OTHER_EVENTS)
def test_the_default_admits_the_repositorys_own_jobs(event_name):
    assert refusal(Policy(), OWN, event_name, "ci.yml", MAIN, OWN) is None


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        (Policy(), "are refused: to admit them, set `job_cycle_policy: {forks: true}`"),
        (Policy(forks=True), "are admitted, whatever their workflow"),
        (Policy(workflows=("ci.yml",), forks=True), "as far as job_cycle_policy lists them: ci.yml"),
    ],
)
def test_the_summary_says_what_happens_to_forks(policy, words):
    assert words in policy.summary


# The workflows that reach an Intel runner in each project, by what starts them, as of August 2026.
@pytest.mark.parametrize(
    "job",
    [
        (SGLANG, "pull_request", "pr-test-xpu.yml", PULL, FORK),
        (SGLANG, "pull_request", "pr-test-xeon.yml", PULL, FORK),
        (SGLANG, "pull_request", "pr-test-xpu.yml", PULL, SGLANG),
        (SGLANG, "push", "pr-test-xpu.yml", MAIN, None),
        (SGLANG, "push", "pr-test-xeon.yml", MAIN, None),
        (SGLANG, "workflow_dispatch", "pr-test-xeon.yml", BRANCH, None),
        (SGLANG, "schedule", "nightly-test-intel.yml", MAIN, None),
        (SGLANG, "push", "nightly-test-intel.yml", MAIN, None),
        (SGLANG, "workflow_dispatch", "nightly-test-intel.yml", BRANCH, None),
        (SGLANG, "schedule", "release-docker-intel-xpu-nightly.yml", MAIN, None),
        (SGLANG, "workflow_dispatch", "bot-bump-sglang-version.yml", MAIN, None),
        (SGLANG, "workflow_dispatch", "release-branch-cut.yml", MAIN, None),
        (KERNELS, "pull_request", "pr-test-xpu.yml", PULL, FORK),
        (KERNELS, "schedule", "sgl-kernel-nightly.yml", MAIN, None),
        (KERNELS, "schedule", "release-docker-xpu-kernel-nightly.yml", MAIN, None),
        (KERNELS, "workflow_dispatch", "build-and-upload-wheel.yml", MAIN, None),
    ],
)
def test_sglangs_policy_admits(job):
    assert refusal(example("sglang"), *job) is None


@pytest.mark.parametrize(
    "job",
    [
        (SGLANG, "pull_request", "added.yml", PULL, FORK),
        (SGLANG, "pull_request", "pr-test-added.yml", PULL, FORK),
        (SGLANG, "pull_request", "nightly-test-intel.yml", PULL, FORK),
        (SGLANG, "pull_request", "release-docker-intel-xpu-nightly.yml", PULL, None),
        (SGLANG, "pull_request_review", "pr-test-xpu.yml", PULL, FORK),
        (SGLANG, "pull_request_target", "pr-test-xpu.yml", MAIN, FORK),
        ("sgl-project/other", "pull_request", "pr-test-xpu.yml", PULL, FORK),
    ],
)
def test_sglangs_policy_refuses(job):
    assert refusal(example("sglang"), *job)


@pytest.mark.parametrize(
    "job",
    [
        (MOONCAKE, "pull_request_target", "e2e-ci.yml", MAIN, FORK),
        (MOONCAKE, "pull_request_target", "e2e-ci.yml", MAIN, MOONCAKE),
        (MOONCAKE, "workflow_dispatch", "e2e-ci.yml", MAIN, None),
        (MOONCAKE, "schedule", "nightly-xpu.yml", MAIN, None),
        (MOONCAKE, "schedule", "nightly.yml", MAIN, None),
        (MOONCAKE, "workflow_dispatch", "nightly-xpu.yml", BRANCH, None),
        (MOONCAKE, "push", "release-xpu.yaml", TAG, None),
    ],
)
def test_mooncakes_policy_admits(job):
    assert refusal(example("mooncake"), *job) is None


@pytest.mark.parametrize(
    "job",
    [
        (MOONCAKE, "pull_request", "e2e-ci.yml", PULL, FORK),
        (MOONCAKE, "pull_request", "ci.yml", PULL, FORK),
        (MOONCAKE, "pull_request", "added.yml", PULL, None),
        (MOONCAKE, "pull_request_review", "e2e-ci.yml", PULL, FORK),
        (MOONCAKE, "pull_request_target", "labeler.yml", MAIN, FORK),
        (MOONCAKE, "push", "release-xpu.yaml", BRANCH, None),
        ("kvcache-ai/other", "pull_request_target", "e2e-ci.yml", MAIN, FORK),
    ],
)
def test_mooncakes_policy_refuses(job):
    assert refusal(example("mooncake"), *job)


def reaches_a_runner(path):
    for job in yaml.safe_load(path.read_text())["jobs"].values():
        called = path.with_name(job.get("uses", "none").split("/")[-1])
        label = job.get("runs-on") or job.get("with", {}).get("runs-on", "ubuntu")
        if not label.startswith("ubuntu") or (called.exists() and reaches_a_runner(called)):
            return True
    return False


@pytest.mark.parametrize(("project", "repository"), [("sglang", SGLANG), ("mooncake", MOONCAKE)])
def test_a_policy_admits_every_trigger_of_the_projects_example_workflows(project, repository):
    jobs = []
    for path in filter(reaches_a_runner, (ROOT / "examples" / project).glob(".github/workflows/*")):
        # YAML reads the key `on` as true.
        for event_name, filters in yaml.safe_load(path.read_text())[True].items():
            ref = PULL if event_name == "pull_request" else TAG if "tags" in (filters or ()) else MAIN
            if event_name != "workflow_call":
                jobs.append((repository, event_name, path.name, ref, FORK))
    assert len(jobs) >= 4
    assert [job for job in jobs if refusal(example(project), *job)] == []
