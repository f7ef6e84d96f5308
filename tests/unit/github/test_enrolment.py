"""The order of the controller's steps, against the GitHub stand-in. The host only notes what it is told."""

from dataclasses import asdict, replace

import pytest

from lab.github import API_TOKEN, ORGANISATION, REPOSITORY
from xpuci.errors import XpuciError
from xpuci.github import enrolment, scope
from xpuci.github.credential import Credential
from xpuci.runner.records import Registration

BASE = "http://github.test"


@pytest.fixture
def enrol(github, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(scope.Scope, "api_base", f"{github.url}/api/v3")

    def run(held, wanted, refuse=False):
        applied = []

        def host(arguments):
            if arguments["step"] == "apply" and refuse:
                raise XpuciError("could not register")
            applied.extend(arguments["runners"] if arguments["step"] == "apply" else ())
            local = {"record": asdict(held), "credential": None, "found": None, "rejected": False, "repairs": []}
            return {"survey": {"runners": {held.name: local}, "others": []}, "records": [asdict(held)]}

        enrolment.Enrolment(host, Credential(API_TOKEN), {}, [], has_policy=True).run([wanted])
        return [(task["step"], task["replace"]) for task in applied]

    return run


def registered(github, where):
    github.add_runners(where, ["a"])
    return Registration("a", "user", f"{BASE}/{where}", id=github.runner("a").id, group_id=1)


def test_the_old_registration_goes_only_once_the_new_one_exists(github, enrol):
    held = registered(github, REPOSITORY)
    wanted = replace(held, url=f"{BASE}/acme/gadgets", id=None)
    with pytest.raises(XpuciError):
        enrol(held, wanted, refuse=True)
    assert github.runner("a").id == held.id
    assert enrol(held, wanted) == [("register", False)]
    assert github.runner("a") is None


def test_our_runner_in_a_renamed_repository_is_no_stranger(github, enrol):
    held = registered(github, REPOSITORY)
    github.rename_repository(REPOSITORY, "acme/gadgets")
    assert enrol(held, replace(held, url=f"{BASE}/acme/gadgets", id=None)) == [("register", True)]


@pytest.mark.parametrize(("named_before", "group"), [(None, "Restricted"), ("Restricted", "Default")])
def test_a_runner_leaves_a_group_only_if_the_inventory_had_named_it(github, directory, enrol, named_before, group):
    held, organisation = registered(github, ORGANISATION), directory(kind="organisation", name=ORGANISATION)
    github.add_group(ORGANISATION, "Restricted")
    organisation.move(held.id, organisation.group_id("Restricted"))
    enrol(replace(held, group=named_before), held)
    assert github.runner("a").group == group
