"""Which account and groups a runner gets, also when the inventory changes."""

from dataclasses import asdict, replace

import pytest

from lab import planning
from plugins.module_utils.xpuci.spec.accounts import AccountFacts
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat
from plugins.module_utils.xpuci.spec.facts import LastRun
from plugins.module_utils.xpuci.spec.work import Change, Kind, Work
from plugins.plugin_utils.plan import accounts, whole

INSTALLING = Work([Change(Kind.PACKAGE, "libvirt-daemon")])


def users(had, *instances, **variables):
    last_run = LastRun(HostConfig(seats=tuple(Seat(name, user) for name, user in had.items())))
    variables |= {"actions_runner_instances": list(instances)} if instances else {"actions_runner_name": "a"}
    host = planning.host({"xpuci_profile": "xeon-gnr", **variables}, last_run=last_run, cards=[])
    return [user.name for user in accounts.order(host).wanted.users]


def test_a_runner_keeps_its_account_when_instances_are_added():
    assert users({"a": "gha-runner"}, {"name": "b"}, {"name": "a"}) == ["gha-runner-b", "gha-runner"]


@pytest.mark.parametrize(("name", "user"), [(None, "gha-runner-a"), ("ci", "ci-a")])
def test_a_runner_keeps_its_account_when_instances_are_removed(name, user):
    assert users({"a": user}, runner_user_name=name) == [user]


def test_a_changed_runner_user_name_moves_it():
    assert users({"a": "gha-runner"}, runner_user_name="ci") == ["ci"]


def test_a_user_of_its_own_moves_it():
    assert users({"a": "gha-runner"}, {"name": "a", "user": "gha-runner-a"}) == ["gha-runner-a"]


def test_it_gives_way_to_a_runner_that_names_the_account():
    assert users({"a": "gha-runner"}, {"name": "a"}, {"name": "b", "user": "gha-runner"}) == [
        "gha-runner-a",
        "gha-runner",
    ]


@pytest.mark.parametrize(
    ("variables", "facts", "groups"),
    [
        ({}, {}, ["render", "video", "docker"]),
        ({}, {"cards": []}, ["docker"]),
        ({"xpuci_profile": "xeon-gnr"}, {}, ["docker"]),
        ({"docker_engine": "none", "runner_user_groups": ["video", "kvm"]}, {}, ["render", "video", "kvm"]),
    ],
)
def test_render_and_video_are_given_only_where_cards_count(variables, facts, groups):
    assert accounts.order(planning.host(variables, **facts)).wanted.groups == groups


def lacking_a_group(**earlier):
    return accounts.work(replace(planning.host(accounts=AccountFacts(missing_groups=["libvirt"])), earlier=earlier))


@pytest.mark.parametrize(
    "earlier",
    [{}, {"job_packages": Work()}, {"level_zero_packages": INSTALLING}],
    ids=["left out", "nothing due", "too late"],
)
def test_a_missing_group_that_no_package_can_bring_in_time_is_refused(earlier):
    assert "lists libvirt, and the host has no such group" in lacking_a_group(**earlier).refusals[0]


@pytest.mark.parametrize("step", ["docker_packages", "job_packages"])
def test_a_missing_group_that_a_package_may_bring_is_a_warning(step):
    work = lacking_a_group(**{step: INSTALLING})
    assert work.refusals == []
    assert "libvirt" in work.warnings[0]


def test_the_read_does_not_carry_the_token():
    question = whole.question(planning.settings(runner_user_huggingface_token="hf_secret"))
    assert question.accounts.token
    assert "hf_secret" not in str(asdict(question))


def test_the_token_is_blotted_out_of_a_failure_and_of_the_orders_text():
    order = accounts.order(planning.host({"runner_user_huggingface_token": "hf_secret"}))
    assert list(order.secrets()) == ["hf_secret"]
    assert "hf_secret" not in repr(order)
