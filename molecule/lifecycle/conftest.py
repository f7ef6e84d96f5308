import pytest

from lab import images


@pytest.fixture
def host(lab):
    """Each test starts with both runners listening, and must end with exactly one listener for each."""
    host = lab["bmg-01"]
    host.load_image(images.WITHOUT_DRIVER)
    host.wait_for_state("listening", "one")
    yield host
    for name in ("one", "two"):
        host.wait_for_state("listening", name)
        assert host.run(f"pgrep --count --uid gha-runner-{name} Runner.Listener").stdout == "1\n"
