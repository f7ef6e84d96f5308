"""The client against the stand-in, and the stand-in against GitHub's published schemas."""

import pytest
from githubkit_schemas.latest import models

from lab.github import ORGANISATION, POWERLESS_TOKEN, REPOSITORY
from plugins.module_utils.xpuci.errors import UsageError, XpuciError
from plugins.module_utils.xpuci.github.client import Client, GitHubError
from plugins.module_utils.xpuci.github.credential import Credential


def test_runners_past_the_first_pages_are_found(github, directory):
    github.add_runners(REPOSITORY, [*(f"other-{n}" for n in range(248)), "ours-a", "Ours-B"], ["xpu"])
    found = directory().find(["ours-a", "ours-b"])
    assert {name: remote.labels for name, remote in found.items()} == {"ours-a": ("xpu",), "ours-b": ("xpu",)}
    assert len(github.calls(reset=True)) == 3
    assert list(directory().find(["ours-b"])) == ["ours-b"]
    assert len(github.calls()) == 1


def test_a_runner_is_found_although_the_pages_shift(github, directory):
    github.add_runners(REPOSITORY, [*(f"other-{n}" for n in range(100)), "ours-a", "ours-b"])
    github.delete_mid_listing("other-0")
    assert list(directory().find(["ours-a", "ours-b"])) == ["ours-a", "ours-b"]


def test_one_call_finds_all_runners_that_fit_on_a_page(github, directory):
    github.add_runners(REPOSITORY, ["a", "b", "c"])
    assert list(directory().find(["a", "b", "d"])) == ["a", "b"]
    assert len(github.calls()) == 1


@pytest.mark.parametrize(
    ("status", "message", "headers", "expected"),
    [
        (502, "Bad Gateway", {}, [1, 2]),
        (429, "Slow down", {"Retry-After": "7"}, [7, 7]),
        (403, "secondary rate limit", {}, [60, 120]),
    ],
)
def test_it_waits_as_github_asks(github, directory, pauses, status, message, headers, expected):
    github.fail_next(status, message, headers=headers, times=2)
    assert directory().find(["a"]) == {}
    assert pauses == expected


def test_a_spent_rate_limit_is_waited_for_only_if_it_ends_soon(github, directory, pauses):
    github.limit_rate(0, 3000)
    with pytest.raises(GitHubError, match=r"Try again in 30\d\d s"):
        directory().find(["a"])
    assert pauses == []
    github.limit_rate(0, 30)
    with pytest.raises(GitHubError):
        directory().find(["a"])
    assert len(pauses) == 4
    assert all(20 < pause < 33 for pause in pauses)


@pytest.mark.parametrize(
    ("token", "advice"), [("ghp_wrong", "wrong or has expired"), (POWERLESS_TOKEN, "may not manage runners")]
)
def test_a_refusal_is_final_and_does_not_quote_the_token(directory, pauses, token, advice):
    with pytest.raises(GitHubError, match=advice) as refusal:
        directory(token).find(["a"])
    assert token not in str(refusal.value)
    assert pauses == []


def test_a_renamed_repository_is_not_followed(github, directory):
    github.rename_repository(REPOSITORY, "acme/gadgets")
    with pytest.raises(GitHubError, match="renamed or moved"):
        directory().find(["a"])


def test_a_busy_runner_is_not_deleted_and_a_missing_one_is_no_error(github, directory):
    github.add_runners(REPOSITORY, ["busy"], busy=True)
    directory().delete(999)
    with pytest.raises(GitHubError, match="still running a job"):
        directory().delete(github.runner("busy").id)


def test_a_proxy_is_used(github, directory):
    proxied = directory()
    proxied.client.proxies, proxied.client.attempts = {"http": "http://127.0.0.1:9"}, 1
    with pytest.raises(GitHubError, match="Connection refused"):
        proxied.find(["a"])
    assert github.calls() == []


def test_unusable_credentials(directory):
    with pytest.raises(UsageError, match="needs both"):
        Credential(app_id="7")
    with pytest.raises(UsageError, match="Give the token alone"):
        Credential("Bearer ghp_x")
    with pytest.raises(XpuciError, match="openssl cannot sign"):
        Credential(app_id="7", app_key="not a key").client(directory().scope)


def test_the_stand_in_answers_in_githubs_shapes(github, directory):
    github.add_runners(ORGANISATION, ["a"], ["xpu"])
    call, base = directory().client.call, f"/orgs/{ORGANISATION}/actions"
    assert models.Runner.model_validate(call("GET", f"{base}/runners")["runners"][0]).name == "a"
    assert models.AuthenticationToken.model_validate(call("POST", f"{base}/runners/registration-token", {})).token
    assert models.RunnerGroupsOrg.model_validate(call("GET", f"{base}/runner-groups")["runner_groups"][0]).default
    assert models.RunnerApplication.model_validate(call("GET", f"{base}/runners/downloads")[0]).sha256_checksum


def test_the_stand_in_leaves_out_what_github_may(github, directory):
    github.add_runners(REPOSITORY, ["a"])
    [listed] = directory().client.call("GET", f"/repos/{REPOSITORY}/actions/runners")["runners"]
    assert set(listed) == {name for name, it in models.Runner.model_fields.items() if it.is_required()}


def test_a_mirror_that_refuses_is_named_without_its_signature(github):
    with pytest.raises(GitHubError, match="/latest: ") as failure:
        Client(f"{github.url}/latest?sig=SECRET", attempts=1).call("GET", "")
    assert "SECRET" not in str(failure.value)
