"""The smoke check, which every run makes."""

from ...module_utils.xpuci.spec.orders import RunSmoke
from ...module_utils.xpuci.spec.replies import FORGOTTEN_FAILURES
from ...module_utils.xpuci.spec.work import Work
from . import prerequisites
from .host import Host


def order(host: Host) -> RunSmoke:
    return RunSmoke(host.settings.smoke.level, host.settings.smoke.images)


def work(host: Host) -> Work:
    unlisted = set(host.facts.failed_images) - set(host.settings.smoke.images)
    # Each seat is checked as its own account.
    return Work([FORGOTTEN_FAILURES] if unlisted else [], needs_visit=True) + prerequisites.accounts(host, "smoke")
