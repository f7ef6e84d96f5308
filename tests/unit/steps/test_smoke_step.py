"""The smoke check as site.yml makes it."""

import pytest

from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.health import record
from plugins.module_utils.xpuci.provision import inspection
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.checks import BUSY
from plugins.module_utils.xpuci.spec.levels import Level
from plugins.module_utils.xpuci.spec.orders import RunSmoke
from plugins.module_utils.xpuci.spec.replies import FORGOTTEN_FAILURES
from plugins.module_utils.xpuci.steps import checks

CARD = "0000:1b:00.0"


@pytest.fixture(autouse=True)
def failed_in_an_image(host_root, monkeypatch):
    monkeypatch.setattr(config, "load", lambda: None)
    monkeypatch.setattr(inspection, "smoke", lambda *_: Report([BUSY.passed("It has a job.")]))
    fault = record.Fault("smoke.kernel", Level.QUICK, "Wrong answers.", "Rebuild it.", 0.0, "old:1")
    record.update(CARD, lambda _: record.HealthRecord((fault,)))


@pytest.mark.parametrize(("images", "changes"), [((), [FORGOTTEN_FAILURES]), (("old:1",), [])])
def test_only_failures_in_images_that_are_not_listed_are_forgotten(images, changes):
    assert checks.smoke(RunSmoke("quick", images)).work.changes == changes
    assert record.failed_images() == list(images)


def test_a_damaged_record_does_not_end_the_read():
    (record.FOLDER / "0000:0b:00.0.json").write_text("[]")
    assert record.failed_images() == ["old:1"]


def test_a_failed_check_ends_the_run(monkeypatch):
    monkeypatch.setattr(inspection, "smoke", lambda *_: Report([BUSY.failed("Wrong answers.", remedy="Reset it.")]))
    with pytest.raises(XpuciError, match="Wrong answers"):
        checks.smoke(RunSmoke("quick", ()))
