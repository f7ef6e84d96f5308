from functools import partial

import pytest

from lab import images
from lab.waiting import wait_for


@pytest.fixture
def host(lab):
    """Each test starts with both runners listening, and must end with exactly one listener for each."""
    host = lab["bmg-01"]
    host.load_image(images.WITHOUT_DRIVER)
    host.wait_for_state("listening", "one")
    yield host
    # Or every test after one that failed would wait in vain for its runner.
    host.mend_cards()
    for name in ("one", "two"):
        # A runner may be restarting at any moment, as when its settings have changed.
        assert wait_for(partial(_listeners, host, name), f"a listener of {name}") == 1


def _listeners(host, name):
    host.wait_for_state("listening", name)
    return int(host.run(f"pgrep --count --uid gha-runner-{name} Runner.Listener", check=False).stdout)
