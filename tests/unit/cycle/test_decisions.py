"""The job cycle's pure parts: admission, whose container is whose, and the back-off."""

from pathlib import Path

import pytest

from lab import planning
from plugins.module_utils.xpuci.cycle import containers, drain, quarantine, status
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.spec.policy import Policy
from plugins.plugin_utils.inventory.reading import InventoryError

JOB = {
    "GITHUB_REPOSITORY": "Acme/Widgets",
    "GITHUB_EVENT_NAME": "push",
    "GITHUB_WORKFLOW_REF": "Acme/Widgets/.github/workflows/ci.yml@refs/heads/main",
}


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


def pull_request_job(event_name, ref):
    return JOB | {
        "GITHUB_EVENT_NAME": event_name,
        "GITHUB_WORKFLOW_REF": f"acme/widgets/.github/workflows/ci.yml@{ref}",
    }


@pytest.mark.parametrize("event_name", ["pull_request", "pull_request_review", "pull_request_review_comment"])
@pytest.mark.parametrize("source", ["fork/widgets", None])
@pytest.mark.parametrize("entry", ["ci.yml", "*"])
def test_a_workflows_name_does_not_admit_a_forks_own_copy_of_it(event_name, source, entry):
    policy = Policy(workflows=(entry, "other.yml@refs/pull/*"), forks=True)
    refusal = policy.refusal(pull_request_job(event_name, "refs/pull/7/merge"), pull_request(source))
    assert f"must list {entry}@refs/pull/*" in refusal


@pytest.mark.parametrize(
    ("workflows", "event_name", "ref", "source"),
    [
        (("ci.yml",), "pull_request", "refs/pull/7/merge", "acme/widgets"),
        (("ci.yml",), "pull_request_target", "refs/heads/main", "fork/widgets"),
        (("ci.yml", "ci.yml@refs/pull/*"), "pull_request", "refs/pull/7/merge", "fork/widgets"),
        ((), "pull_request", "refs/pull/7/merge", "fork/widgets"),
    ],
)
def test_our_own_copy_is_admitted_and_a_forks_on_request(workflows, event_name, ref, source):
    policy = Policy(workflows=workflows, forks=True)
    assert policy.refusal(pull_request_job(event_name, ref), pull_request(source)) is None


def test_listing_only_a_reusable_workflow_is_explained():
    refusal = Policy(workflows=("hardware-test.yml",)).refusal(JOB, {})
    assert "ci.yml@refs/heads/main" in refusal
    assert "not one that it calls" in refusal


@pytest.mark.parametrize(
    "setting",
    [{"caches": "../other"}, {"caches": "/etc"}, {"path": "/a:/b"}, {"idle_check_seconds": 0}, {"policy": "yes"}],
)
def test_bad_settings(setting):
    with pytest.raises(InventoryError) as refusal:
        planning.settings(**{f"job_cycle_{name}": value for name, value in setting.items()})
    assert len(refusal.value.problems) == 1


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
    assert [quarantine.back_off(failures_in_a_row, 300) for failures_in_a_row in (1, 2, 3, 7, 10**6)] == [
        5,
        10,
        20,
        300,
        300,
    ]


@pytest.mark.parametrize(
    ("owner", "remedy"),
    [(drain.PLAY, "Let that finish"), (drain.UPGRADE, "Let that finish"), ("ops", "resume --owner ops")],
)
def test_nobody_is_told_to_lift_a_playbooks_drain(owner, remedy):
    drains = [drain.Drain(owner, "", None, 0)]
    runner = status.RunnerStatus("one", "ci", [], Phase.BUSY, 0, "", None, None, "test", drains, None, {}, {})
    assert remedy in status._judge(runner).remedy
