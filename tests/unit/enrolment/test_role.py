from lab import planning
from plugins.plugin_utils.plan import software


def test_the_library_that_node_needs_is_asked_for():
    """The lab cannot show this: its hosts get libatomic1 with the compiler."""
    assert "libatomic1" in software.runner_libraries(planning.host()).patterns


def test_no_release_is_pinned_by_default():
    assert planning.settings().registration.releases.pinned is None
