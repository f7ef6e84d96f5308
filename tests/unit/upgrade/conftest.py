from dataclasses import asdict
from types import SimpleNamespace

import pytest

from lab import planning
from plugins.module_utils.xpuci import packages, paths
from plugins.module_utils.xpuci.cycle import drain, quiet, unfinished
from plugins.module_utils.xpuci.findings import Check, Report
from plugins.module_utils.xpuci.packages import Package
from plugins.module_utils.xpuci.smoke import measure
from plugins.module_utils.xpuci.spec import stack_records
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.module_utils.xpuci.spec.stack_records import PackageSet
from plugins.module_utils.xpuci.upgrade import (
    boot,
    deb_cache,
    grub,
    installation,
    integrity,
    stack_state,
    transaction,
)
from plugins.plugin_utils.plan import stack


def as_planned(**variables):
    installed = packages.require_installed()
    return planning.host(variables, installed=Installed.of(installed), stack=stack_state.read(installed))


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A host with driver 1 and no GRUB. Installing only notes the set, and the check reads its speed."""
    for module, names in (
        (paths, "DRAINS HOST_HOLD LIVE_RUNNERS LOCKS"),
        (stack_records, "KNOWN_GOOD PREVIOUS JOURNAL KERNEL_LEFT REBOOT_OWED"),
        (deb_cache, "FOLDER"),
        (grub, "FOLDER"),
    ):
        for name in names.split():
            monkeypatch.setattr(module, name, tmp_path / name)
    monkeypatch.setattr(unfinished, "FOLDER", tmp_path / "unfinished")
    monkeypatch.setattr(paths, "UPGRADE_JOURNAL", stack_records.JOURNAL)
    host = SimpleNamespace(driver="1", kernel="6.8.0-1", speed=lambda: 100, is_right=lambda: True)

    def install(plans, _apt):
        for plan in plans:
            host.driver = plan.target.name

    def check(_self, _level):
        speeds = measure.summarise([{"card": "a", "metric": "compute", "value": host.speed()}])
        kernel = Check("x", "")
        finding = kernel.passed("") if host.is_right() else kernel.failed("A wrong answer.", remedy="")
        return Report([finding], {"measurements": list(map(asdict, speeds)), "versions": {"kernel": host.kernel}})

    monkeypatch.setattr(installation, "install", install)
    monkeypatch.setattr(packages, "require_installed", lambda: {"driver": Package(host.driver, False, True)})
    monkeypatch.setattr(quiet, "quiesce", lambda reason, _timeout, owner: drain.drain(owner, reason))
    monkeypatch.setattr(boot, "running", lambda: host.kernel)
    monkeypatch.setattr(transaction.Transaction, "_check", check)
    monkeypatch.setattr(transaction.Transaction, "_can_judge", True)
    stack_records.save_known_good({"role": PackageSet("1", {"label": "1"}, {"driver": "1"})})
    monkeypatch.setattr(stack_state, "has_check", lambda: True)
    monkeypatch.setattr(integrity, "damaged", lambda _names: [])
    host.as_planned = as_planned
    host.unfinished = lambda: [change.text for change in stack.unfinished_work(as_planned()).changes]
    host.change = transaction.Transaction(None, 0, 20)
    return host
