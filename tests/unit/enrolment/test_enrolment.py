"""Registrations and groups, from the controller's decision to the host's record, against the GitHub stand-in."""

import getpass

import pytest

from lab.github import ENTERPRISE, ORGANISATION, REPOSITORY
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.github.client import GitHubError
from plugins.module_utils.xpuci.github.credential import Credential
from plugins.module_utils.xpuci.provision.runners import install
from plugins.module_utils.xpuci.spec.config import Seat
from plugins.module_utils.xpuci.spec.registration import Registration

HOUR = 3600


@pytest.fixture
def groups(github):
    for name in ("GPU", "Restricted"):
        github.add_group(ORGANISATION, name)


def test_the_old_registration_goes_only_once_the_new_one_exists(github, host):
    host.site()
    github.fail_next(422, matching="POST /repos/acme/gadgets/actions/runners/registration-token")
    with pytest.raises(GitHubError):
        host.site(where="acme/gadgets")
    assert [runner.scope for runner in github.runners()] == [REPOSITORY]
    host.site(where="acme/gadgets")
    assert [runner.scope for runner in github.runners()] == ["acme/gadgets"]


def test_our_runner_in_a_renamed_repository_is_no_stranger(github, host):
    host.site()
    before = github.runner("a").id
    github.rename_repository(REPOSITORY, "acme/gadgets")
    host.site(where="acme/gadgets")
    assert [runner.id for runner in github.runners()] == [before]
    assert host.record.registration.url.endswith("/gadgets")


def test_an_apps_token_is_renewed_after_a_long_drain(github, host, app):
    host.site(app)
    host.during_drain = lambda: github.pass_time(10 * HOUR)
    host.site(app, where=ORGANISATION)
    assert [runner.scope for runner in github.runners()] == [ORGANISATION]


def test_a_token_that_is_refused_again_ends_in_an_error(github, host, app):
    github.fail_next(401, "Bad credentials", matching="GET /repos/acme/widgets/actions/runners", times=2)
    with pytest.raises(GitHubError, match="wrong or has expired"):
        host.site(app)


def test_a_registration_token_lasts_an_hour(github, host):
    credential = host.token_only()
    github.pass_time(HOUR)
    with pytest.raises(XpuciError, match="could not register"):
        host.site(credential)


def test_a_runner_that_was_offline_for_14_days_is_registered_again(github, host):
    host.site()
    github.pass_time(14 * 24 * HOUR)
    assert github.runners() == []
    host.site()
    assert github.runner("a").id == host.record.registration.id


@pytest.mark.parametrize("where", [ORGANISATION, ENTERPRISE])
def test_a_changed_group_moves_the_runner_with_no_drain(github, host, where):
    github.add_group(where, "GPU")
    host.site(where=where)
    assert "a: move to the group GPU" in host.site(where=where, group="gpu").changes
    assert github.runner("a").group == "GPU"
    assert host.drains == 0
    assert host.site(where=where, group="gpu").changes == []


def test_the_plan_reports_a_move_and_makes_none(github, host, groups):
    host.site(where=ORGANISATION)
    assert (
        "a: move to the group GPU" in host.site(where=ORGANISATION, group="GPU", options={"only_decide": True}).changes
    )
    assert github.runner("a").group == "Default"


@pytest.mark.parametrize(("group", "expected"), [("Restricted", "Restricted"), (None, "Default")])
def test_a_runner_that_registers_again_is_moved_too(github, host, groups, group, expected):
    host.site(where=ORGANISATION, group="GPU")
    host.site(where=ORGANISATION, group=group, default_labels=False)
    assert github.runner("a").group == expected


def move_by_hand(github, directory, name):
    client, base = directory().client, f"/orgs/{ORGANISATION}/actions/runner-groups"
    [group] = [group for group in client.pages(base, "runner_groups") if group["name"] == name]
    client.call("PUT", f"{base}/{group['id']}/runners/{github.runner('a').id}", {})


@pytest.mark.parametrize(
    ("before", "after", "expected"), [(None, None, "Restricted"), ("GPU", None, "Default"), ("GPU", "GPU", "GPU")]
)
def test_an_admins_move_stands_unless_the_inventory_names_a_group(
    github, directory, host, groups, before, after, expected
):
    host.site(where=ORGANISATION, group=before)
    move_by_hand(github, directory, "Restricted")
    host.site(where=ORGANISATION, group=after)
    assert github.runner("a").group == expected


def test_a_runner_that_turns_ephemeral_stays_where_an_admin_put_it(github, directory, host, groups):
    host.site(where=ORGANISATION)
    move_by_hand(github, directory, "Restricted")
    host.site(where=ORGANISATION, ephemeral=True)
    host.start()
    assert github.runner("a").ephemeral
    assert github.runner("a").group == "Restricted"


def test_an_organisations_default_group_is_not_its_enterprises(github, host):
    github.join_enterprise(ORGANISATION)
    host.site(where=ORGANISATION, ephemeral=True)
    host.start()
    assert host.record.registration.group_id != 1
    assert github.runner("a").group == "Default"


def test_an_unknown_group_is_refused_with_the_choices(host, groups):
    with pytest.raises(GitHubError, match="choose one of: Default, GPU, Restricted"):
        host.site(where=ORGANISATION, group="cpu")
    assert host.record is None


def test_groups_that_cannot_be_read_matter_only_if_one_is_named(github, host, groups):
    github.fail_next(403, "Upgrade your plan", matching="runner-groups", times=2)
    host.site(where=ORGANISATION)
    with pytest.raises(GitHubError, match="Upgrade your plan"):
        host.site(where=ORGANISATION, group="GPU")


def test_a_registration_token_does_not_pretend_to_move_a_runner(github, host, groups):
    host.site(host.token_only(ORGANISATION), where=ORGANISATION, group="GPU")
    with pytest.raises(XpuciError, match="would leave it where it is"):
        host.site(host.token_only(ORGANISATION), where=ORGANISATION, group="Restricted")
    assert host.drains == 0
    warnings = host.site(host.token_only(ORGANISATION), where=ORGANISATION).warnings
    assert any("stays in the group that it has" in warning for warning in warnings)


@pytest.mark.parametrize(
    ("is_public", "allows", "expected"),
    [(True, False, ["refuses public repositories"]), (True, True, []), (False, False, [])],
)
def test_what_a_group_does_with_public_repositories_is_said(github, host, is_public, allows, expected):
    github.set_public(public=is_public)
    github.add_group(ORGANISATION, "GPU", allows_public_repositories=allows)
    warnings = host.site(where=ORGANISATION, group="GPU").warnings
    assert len(warnings) == len(expected)
    assert all(text in warning for text, warning in zip(expected, warnings, strict=True))


@pytest.mark.parametrize("where", [ORGANISATION, ENTERPRISE])
def test_the_default_group_refuses_public_repositories_too(github, host, where):
    github.set_public()
    [warning] = host.site(where=where).warnings
    assert "group Default of" in warning


def test_with_a_registration_token_it_is_said_once(github, host):
    github.set_public()
    [warning] = host.site(host.token_only(ORGANISATION), where=ORGANISATION).warnings
    assert "takes no jobs from public repositories" in warning
    assert host.site(Credential(), where=ORGANISATION).warnings == []


def test_a_version_that_is_too_old_to_register_is_not_taken_for_a_wrong_token(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "RUNNER_FOLDERS", tmp_path)
    listener = paths.runner_folder("a") / "bin/Runner.Listener"
    listener.parent.mkdir(parents=True)
    said = "Http response code: NotFound\nYour runner version is out of date and can no longer register with GitHub."
    listener.write_text(f"#!/bin/sh\necho '{said}' >&2; exit 1")
    listener.chmod(0o755)
    runner = Registration("a", getpass.getuser(), "http://127.0.0.1/acme")
    with pytest.raises(XpuciError, match="Raise actions_runner_version"):
        install._register(runner, "token", False, Seat("a", runner.user))
