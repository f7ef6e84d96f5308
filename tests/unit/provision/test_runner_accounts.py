"""Which account a runner gets when the inventory changes."""

import pytest
import yaml

from lab.cache import CHECKOUT
from xpuci.provision.wishes import Wishes

DEFAULTS = {
    name: option.get("default")
    for path in CHECKOUT.glob("roles/*/meta/argument_specs.yml")
    for name, option in yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"].items()
}


def users(had, *instances, **variables):
    probed = {"provisioned": {"seats": [{"name": name, "user": user} for name, user in had.items()]}}
    wishes = Wishes("a", DEFAULTS | {"actions_runner_instances": list(instances)} | variables, probed)
    return [registration.user for registration in wishes.registrations()]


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
