"""site.yml forgets a failure in an image that it does not list, while that card's runner is trying the image again."""

import threading
from concurrent.futures import ThreadPoolExecutor

from plugins.module_utils.xpuci import fence, paths
from plugins.module_utils.xpuci.cycle import locks
from plugins.module_utils.xpuci.steps import checks


def test_a_retry_that_is_under_way_does_not_bring_the_failure_back(host, monkeypatch):
    host.broken[host.A] = "tried-once"
    host.smoke("quick", "tried-once")
    has_waited_or_ended = threading.Event()
    # Whoever waits for a lock calls this.
    monkeypatch.setattr(fence, "check", has_waited_or_ended.set)
    with ThreadPoolExecutor(1) as pool, locks.seat("one"):
        forgetting = pool.submit(checks._forget_other_images, ())
        forgetting.add_done_callback(lambda _: has_waited_or_ended.set())
        assert has_waited_or_ended.wait(20)
        host.smoke("quick", "tried-once")
    forgetting.result()
    assert host.owed() == {}
    assert paths.recheck_request("one").exists()
