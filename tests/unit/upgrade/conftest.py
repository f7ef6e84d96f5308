from types import SimpleNamespace

import pytest

from xpuci import packages
from xpuci.cycle import drain, layout, service, unfinished
from xpuci.findings import Check, Report
from xpuci.packages import Package
from xpuci.smoke import measure
from xpuci.upgrade import boot, grub, records, shelf, switch, transaction
from xpuci.upgrade.records import PackageSet


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A host with driver 1 and no GRUB. Installing only notes the set, and the check reads its speed."""
    for module, names in (
        (layout, "DRAINS HOLD LIVE LOCKS"),
        (records, "KNOWN_GOOD PREVIOUS JOURNAL KERNEL_LEFT REBOOT_OWED"),
        (shelf, "FOLDER"),
        (grub, "FOLDER"),
    ):
        for name in names.split():
            monkeypatch.setattr(module, name, tmp_path / name)
    monkeypatch.setattr(unfinished, "FOLDER", tmp_path / "unfinished")
    monkeypatch.setattr(layout, "UPGRADE_JOURNAL", records.JOURNAL)
    host = SimpleNamespace(driver="1", kernel="6.8.0-1", speed=lambda: 100, is_right=lambda: True)

    def install(plans, _apt):
        for plan in plans:
            host.driver = plan.target.name

    def check(_self, _level):
        speeds = measure.summarise([{"card": "a", "metric": "compute", "value": host.speed()}])
        kernel = Check("x", "")
        finding = kernel.passed("") if host.is_right() else kernel.failed("A wrong answer.", remedy="")
        return Report([finding], {"measurements": speeds, "versions": {"kernel": host.kernel}})

    monkeypatch.setattr(switch, "install", install)
    monkeypatch.setattr(packages, "require_installed", lambda: {"driver": Package(host.driver, False, True)})
    monkeypatch.setattr(service, "quiesce", lambda reason, _timeout, owner: drain.drain(owner, reason))
    monkeypatch.setattr(boot, "running", lambda: host.kernel)
    monkeypatch.setattr(transaction.Transaction, "_check", check)
    monkeypatch.setattr(transaction.Transaction, "_can_judge", True)
    records.save_known_good({"role": PackageSet("1", {"label": "1"}, {"driver": "1"})})
    host.change = transaction.Transaction(None, 0, 20)
    return host
