"""The closing lines of `scripts/test`, from output as molecule frames and wraps it."""

from lab.scenarios import cause

FAILED_TEST = """\
  │ test_forks.py::test_a_fork PASSED                    [ 30%]
  │ =================================== FAILURES
  │   ===================================
  │     def test_labels(lab):
  │ >       assert (after.id, after.sessions) == (before.id,
  │   before.sessions)
  │ E       AssertionError: assert (2, 2) == (2, 1)
  │ E
  │
  │ test_registration.py:59: AssertionError
"""


def test_a_failed_test_is_told_by_its_assertion_and_its_place():
    assert cause(FAILED_TEST) == [
        "    >       assert (after.id, after.sessions) == (before.id, before.sessions)",
        "    E       AssertionError: assert (2, 2) == (2, 1)",
        "    test_registration.py:59: AssertionError",
    ]


def test_many_failures_do_not_push_the_first_out_of_sight():
    assert cause(FAILED_TEST * 50)[:3] == cause(FAILED_TEST)
    assert len(cause(FAILED_TEST * 50)) == 12
