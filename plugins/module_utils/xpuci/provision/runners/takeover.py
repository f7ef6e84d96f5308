"""Stops the service of a runner that was installed by hand. Any stop would cancel its job, so it waits for a gap."""

import re
import signal
import time
from pathlib import Path

from ... import fence, processes, systemd
from ...cycle import offers
from ...errors import XpuciError
from ...ownership import Claim, Handback, Ledger
from ...runner import folder

# Each unit that xpuci has disabled, with its runner's folder.
DISABLED = Ledger("runner-services")
_POLL_SECONDS = 1


def stop_service(old_folder: Path, timeout: float) -> None:
    if not (unit := folder.service_of(old_folder)):
        return
    deadline = time.monotonic() + timeout
    while not _stop_if_idle(unit, old_folder):
        if time.monotonic() > deadline:
            raise XpuciError(
                f"{unit} had a job, or one on its way, for all of {timeout:g} s. It was left running. "
                "Run again when it is idle, or raise xpuci_drain_timeout."
            )
        time.sleep(_POLL_SECONDS)
        fence.check()
    systemd.systemctl("disable", "--now", unit)


def give_back(check_mode: bool) -> Handback:
    """The services stay off: each runner's registration became xpuci's, and has been retired."""
    claims = DISABLED.read()
    left = [
        f"{unit} stays disabled, because xpuci took its registration over. To use it again, run `./config.sh remove "
        f"--local` and `./config.sh` in {claim.value}, and then `systemctl enable --now {unit}`."
        for unit, claim in claims.items()
    ]
    if claims and not check_mode:
        DISABLED.release(claims)
    return Handback(left=left)


def _stop_if_idle(unit: str, old_folder: Path) -> bool:
    if _programs(unit, "Runner.Worker"):
        return False
    listeners = _programs(unit, "Runner.Listener")
    with processes.frozen(listeners) as is_frozen:
        if not is_frozen or _programs(unit, "Runner.Worker") or any(map(_has_job_on_its_way, listeners)):
            return False
        DISABLED.claim({unit: Claim(str(old_folder))})
        systemd.systemctl("stop", "--no-block", unit)
        # The signal is waiting when the listener thaws, so it signs off from GitHub before it can take a job.
        processes.send(listeners, signal.SIGINT)
    return True


def _programs(unit: str, name: str) -> list[int]:
    members = processes.in_control_group(f"/{re.escape(unit)}(/|$)")
    return [pid for pid in members if processes.status(pid, "Name") == name]


def _has_job_on_its_way(listener: int) -> bool:
    log = offers.log_of(listener)
    return log is not None and offers.log_shows_job(log, time.time())
