"""A scenario's tests run in order, against the lab of its name. Each leaves the lab as the next expects it."""

import pytest

from lab.api import Lab


@pytest.fixture(scope="session")
def lab(request):
    return Lab(request.session.items[0].path.parent.name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"A lab test must not be skipped: {report.longrepr}"
    return report
