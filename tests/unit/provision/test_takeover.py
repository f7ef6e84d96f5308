"""When the service of a runner that was installed by hand may be stopped. The log's lines are runner 2.324.0's."""

import calendar
import time

import pytest

from plugins.module_utils.xpuci.cycle import offers
from plugins.module_utils.xpuci.ownership import Claim
from plugins.module_utils.xpuci.provision.runners import takeover

LOGGED_AT = "2026-12-31 06:42:39Z"
NOW = calendar.timegm(time.strptime(LOGGED_AT, "%Y-%m-%d %H:%M:%SZ")) + 5
CREDENTIALS = "INFO ConfigurationStore] HasCredentials()"
LISTENS = [CREDENTIALS, f"INFO Terminal] WRITE LINE: {LOGGED_AT}: Listening for Jobs"]
RECEIVED = "INFO JobDispatcher] Job request 0 for plan 342b6a97 job ae57d537 received."
FINISHED = "INFO JobDispatcher] Stop renew job request for job ae57d537."
LOGS = {
    "idle": (LISTENS, False),
    "fetching a job": ([*LISTENS, CREDENTIALS], True),
    "about to start a worker": ([*LISTENS, CREDENTIALS, RECEIVED], True),
    "after a job": ([*LISTENS, CREDENTIALS, RECEIVED, FINISHED], False),
    "fetching the next job while the last one ends": ([*LISTENS, CREDENTIALS, RECEIVED, CREDENTIALS, FINISHED], True),
    "after a job that another runner took": ([*LISTENS, CREDENTIALS, "INFO Runner] Skipping message Job."], False),
}


def log_of(lines):
    return "".join(f"[{LOGGED_AT} {line}\n" for line in lines)


@pytest.mark.parametrize("case", LOGS)
def test_the_log_shows_a_job_before_there_is_a_worker(case):
    lines, has_job = LOGS[case]
    assert offers.log_shows_job(log_of(lines), NOW) is has_job


def test_a_fetch_that_never_ended_does_not_count_for_ever():
    assert not offers.log_shows_job(log_of([*LISTENS, CREDENTIALS]), NOW + 3600)


def test_removal_lists_the_service_that_stays_disabled():
    takeover.DISABLED.claim({"actions.runner.old.service": Claim("/srv/old")})
    assert takeover.give_back(check_mode=True) == (handback := takeover.give_back(check_mode=False))
    assert "actions.runner.old.service stays disabled" in handback.left[0]
    assert takeover.DISABLED.read() == {}
