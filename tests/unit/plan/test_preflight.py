"""What speaks against a host. The lab boots only Debian 13, so the Ubuntu rows are tested here alone."""

import pytest

from lab import planning
from plugins.module_utils.xpuci.errors import UsageError
from plugins.module_utils.xpuci.spec.accounts import AccountFacts
from plugins.module_utils.xpuci.spec.facts import CardFacts, KernelFacts, LastRun, System
from plugins.module_utils.xpuci.spec.foreign import Survey
from plugins.module_utils.xpuci.spec.work import Work
from plugins.plugin_utils.plan import accounts, level_zero, preflight, whole
from plugins.plugin_utils.plan.steps import STEPS, Step

FOCAL, JAMMY = System("ubuntu", "20.04", "focal"), System("ubuntu", "22.04", "jammy")
RESOLUTE, TRIXIE = System("ubuntu", "26.04", "resolute"), System("debian", "13", "trixie")
B580, MAX, A770 = planning.B580, CardFacts("0000:2b:00.0", 0x0BD5), CardFacts("0000:3b:00.0", 0x56A0)
TAKEN_ACCOUNT = AccountFacts(Work(refusals=["The host has an account of that name."]))


def host(variables=None, **facts):
    return planning.host({"xpuci_profile": "mooncake-xpu", **(variables or {})}, **facts)


def refusal(host, *steps):
    with pytest.raises(UsageError) as raised:
        whole.make(host, preflight.assess(host), steps)
    return str(raised.value)


@pytest.mark.parametrize(
    ("variables", "facts", "message"),
    [
        ({}, {"system": FOCAL}, "It runs ubuntu 20.04"),
        ({}, {"system": JAMMY}, "no driver set for the Arc B580"),
        ({}, {"system": RESOLUTE, "cards": [MAX]}, "for no Ubuntu resolute"),
        ({"level_zero_route": "ppa"}, {"system": TRIXIE}, "for Ubuntu only"),
        ({}, {"cards": [B580, MAX]}, "separate hosts"),
        ({"level_zero_route": "lts"}, {}, "does not drive Arc B"),
        ({}, {"cards": []}, "It has 0 discrete Intel GPUs"),
        ({"preflight_gpu_count": 2}, {}, "preflight_gpu_count is 2"),
        ({"preflight_gpu_family": "battlemage"}, {"cards": [A770]}, "not of the battlemage family"),
        ({}, {"system": System("ubuntu", "24.04", "noble", "aarch64")}, "need x86_64"),
        ({}, {"system": System("ubuntu", "24.04", "noble", has_systemd=False)}, "systemd is not running"),
        ({}, {"free_gib": {"/opt": 3}}, "3.0 GiB free"),
        ({}, {"docker": "snap"}, "is a snap"),
        ({"docker_engine": "existing"}, {}, "there is no dockerd"),
        ({"xpuci_profile": "xeon-gnr"}, {"has_amx": False}, "offers no AMX"),
        ({}, {"last_run": LastRun(known_cards=[B580.address, "0000:9b:00.0"])}, "0000:9b:00.0 is gone"),
        ({"level_zero_route": "preinstalled"}, {"foreign": Survey(has_headers=False)}, "apt-get install libze-dev"),
    ],
)
def test_preflight_refuses(variables, facts, message):
    assert message in preflight.assess(host(variables, **facts)).against(None)[0]


def test_a_version_that_names_no_driver_set_is_refused():
    with pytest.raises(UsageError, match="names no driver set"):
        mistyped = host({"level_zero_version": "25.1"})
        whole.make(mistyped, preflight.assess(mistyped), [])


def test_a_xeon_on_ubuntu_22_04_gets_no_gpu_stack():
    xeon = host(
        {"xpuci_profile": "xeon-gnr"}, system=JAMMY, kernels=KernelFacts("5.19.0-1"), cards=[A770], has_amx=True
    )
    request, _ = level_zero.wanted(xeon)
    assert preflight.assess(xeon).against(None) == []
    assert request.packages == {}
    assert accounts.order(xeon).wanted.groups == ["docker"]


def test_someone_elses_driver_is_listed_and_stops_the_play():
    verdict = preflight.assess(host(foreign=Survey({"libze-intel-gpu1": "99.1"})))
    assert verdict.not_ours[0].startswith("A GPU driver: libze-intel-gpu1 99.1")
    assert "level_zero_replace_existing" in verdict.against(None)[0]


def test_a_thousand_holds_make_one_short_line():
    [line] = preflight.assess(host(foreign=Survey(holds=[f"package-{number}" for number in range(1000)]))).not_ours
    assert len(line) < 450
    assert "They stay" in line


def test_a_steps_refusal_is_reported_together_with_preflights():
    said = refusal(host(free_gib={"/opt": 3}, accounts=TAKEN_ACCOUNT), STEPS["accounts"])
    assert "3.0 GiB free" in said
    assert "an account of that name" in said


def test_what_preflight_has_said_is_not_said_again():
    repeating = Step("any", "docker", lambda _: Work(refusals=["Its Docker is a snap"]))
    assert refusal(host(docker="snap"), repeating).count("is a snap") == 1


@pytest.mark.parametrize("facts", [{"system": FOCAL}, {"last_run": LastRun(later_files=["It has schema 99."])}])
def test_no_step_judges_a_host_of_which_it_knows_nothing(facts):
    assert "an account of that name" not in refusal(host(accounts=TAKEN_ACCOUNT, **facts), STEPS["accounts"])


@pytest.mark.parametrize(
    ("variables", "facts"),
    [({}, {"cards": []}), ({}, {"cards": [B580, MAX]}), ({"level_zero_route": "lts"}, {}), ({}, {"docker": "snap"})],
)
def test_every_step_can_be_planned_for_a_host_that_preflight_refuses(variables, facts):
    steps = [step for step in STEPS.values() if step.role != "actions_runner"]
    assert "Nothing was changed" in refusal(host(variables, **facts), *steps)
