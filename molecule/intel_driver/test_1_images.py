"""The host has the test driver, so its runners take jobs. A job's image has Intel's, and gets the same mask."""

import json

import pytest

from lab import machine
from lab.intel_driver import parts, stack

CARDS = dict(zip(("first", "second"), machine.addresses(2), strict=True))


@pytest.fixture(scope="module")
def host(provisioned):
    stack.make_image(provisioned)
    return provisioned


@pytest.mark.parametrize("runner", CARDS)
def test_a_jobs_containers_see_only_its_runners_card(lab, host, runner):
    grants = {"mask": "$(xpuci docker-args)", "cdi": "--device xpuci.io/gpu=own"}
    steps = [f"docker run --rm {flags} {stack.IMAGE} {parts.PROBE} >/tmp/{runner}-{it}" for it, flags in grants.items()]
    job = lab.github.run([runner], steps)
    assert job.result == "succeeded", job.log
    for grant in grants:
        assert stack.Answer(**json.loads(host.read(f"/tmp/{runner}-{grant}"))).devices == [CARDS[runner]], grant


@pytest.mark.parametrize("runner", CARDS)
def test_an_admins_container_sees_only_the_named_runners_card(host, runner):
    host.wait_for_state("listening", runner)
    done = host.run(f"docker run --rm $(xpuci docker-args --runner {runner}) {stack.IMAGE} {parts.PROBE}")
    assert stack.Answer.of(done).devices == [CARDS[runner]]


def test_the_image_check_reaches_each_card_and_finds_that_nothing_was_computed(host):
    report = host.xpuci(f"smoke --level quick --image {stack.IMAGE}")
    failures = [finding for finding in report["findings"] if finding["status"] == "fail"]
    assert [failure["device"] for failure in failures] == list(CARDS.values()), report
    for failure in failures:
        assert failure["id"] == "smoke.image"
        assert "computed wrong answers" in failure["summary"]


def test_that_failure_keeps_the_cards_out_until_site_yml_shows_that_no_job_uses_the_image(lab, host):
    host.wait_for_state("quarantined", "first", reason=stack.IMAGE)
    lab.playbook("site.yml", "--tags=smoke")
    for runner in CARDS:
        host.wait_for_state("listening", runner)
