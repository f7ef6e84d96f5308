"""What a reload of systemd would read while a runner is stopping. Scenario `lifecycle` has the real systemd."""

import re
import time

import pytest

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cycle import state, stop_timeout
from plugins.module_utils.xpuci.cycle.state import Phase
from plugins.module_utils.xpuci.cycle.stop_timeout import StopTimeout


@pytest.fixture(autouse=True)
def host(host_root, monkeypatch):
    monkeypatch.setattr(stop_timeout, "_RENEW_SECONDS", 0.05)
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    (paths.LIVE_RUNNERS / "one").mkdir(parents=True)


def seconds_on_disk():
    texts = [file.read_text() for file in stop_timeout.RUNTIME_UNITS.glob("*/*.conf")]
    return int(re.search(r"^TimeoutStopSec=(\d+)$", texts[0], re.MULTILINE)[1]) if texts else None


def test_the_timeout_on_disk_grows_with_the_wait_and_goes_with_the_supervisor():
    with StopTimeout("one", lambda: True) as timeout:
        timeout.hold_off()
        deadline = time.monotonic() + 30
        while (seconds_on_disk() or 0) <= 90 and time.monotonic() < deadline:
            time.sleep(0.05)
        assert seconds_on_disk() > 90
    assert seconds_on_disk() is None


def test_a_supervisor_with_no_job_gets_no_more_time():
    with StopTimeout("one", lambda: False) as timeout:
        timeout.hold_off()
        time.sleep(0.2)
        assert seconds_on_disk() is None


@pytest.mark.parametrize(("phase", "seconds"), [(Phase.BUSY, 5 * 24 * 3600), (Phase.LISTENING, None)])
def test_a_supervisor_of_release_0_1_0_is_covered_if_it_has_a_job(phase, seconds):
    state.write("one", state.State(phase, 0, ""))
    stop_timeout.cover_older_supervisors()
    assert seconds_on_disk() == seconds


def test_a_supervisor_that_extends_its_own_stop_is_not_covered():
    with StopTimeout("one", lambda: True):
        state.write("one", state.State(Phase.BUSY, 0, ""))
        stop_timeout.cover_older_supervisors()
        assert seconds_on_disk() is None
