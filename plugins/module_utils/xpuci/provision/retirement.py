"""What an account loses once no runner uses it. The account and its home stay."""

from __future__ import annotations

import pwd
import re
import signal
import time
from functools import partial
from pathlib import Path

from .. import paths, processes
from ..errors import XpuciError
from ..spec.accounts import NO_TOKEN, Token
from ..spec.files import File
from . import files
from .account_claims import ACCOUNTS, MEMBERSHIPS, Origin, claimed_groups, find, listed_groups, membership, origin_of
from .changes import Changes, command
from .home import TOKENS, Home

CRONTABS = Path("/var/spool/cron/crontabs")
AT_JOBS = Path("/var/spool/cron/atjobs")
LINGERING = Path("/var/lib/systemd/linger")
# Docker, Podman and Kubernetes put a container's id into the name of its control group.
_CONTAINER = re.compile(r"[0-9a-f]{64}|/lxc|/machine\.slice/")
_GRACE_SECONDS = 10


def plan(changes: Changes, name: str, token: Token = NO_TOKEN) -> None:
    """`token` is the inventory's Hugging Face token. The warnings say what stays."""
    account = find(pwd.getpwnam, name)
    origin = origin_of(account) if account else None
    if any(_is_for(name, rule) for rule in _sudo_rules()):
        changes.add(f"{name} loses sudo", partial(_drop_sudo_rule, name))
    if account and origin:
        for group in sorted(given_groups(account)):
            changes.add(f"{name} leaves the group {group}", command("gpasswd", "--delete", name, group))
        # In an account that was only lent, a job's processes and schedules cannot be told from its owner's.
        if origin is not Origin.LENT:
            _stop_activity(changes, account)
        Home(account, origin).withdraw(changes, token)
    if name in ACCOUNTS.read():
        changes.record(partial(MEMBERSHIPS.release, [membership(name, group) for group in claimed_groups(name)]))
        changes.record(partial(TOKENS.release, [name]))
        changes.record(partial(ACCOUNTS.release, [name]))


def given_groups(account: pwd.struct_passwd) -> set[str]:
    listed = listed_groups(account.pw_name)
    # Release 0.1.0 promised that an account of its making loses all its groups, and did not record which it gave.
    return listed if origin_of(account) is Origin.INHERITED else listed & claimed_groups(account.pw_name)


def processes_of(uid: int) -> list[int]:
    """A colleague's container may run under the same number, and is not the account's."""

    def is_in_foreign_container(pid: int) -> bool:
        groups = _control_groups(pid)
        return bool(_CONTAINER.search(groups)) and f"/user-{uid}.slice/" not in groups

    own = [pid for pid in processes.everyone() if processes.status(pid, "Uid").split()[:1] == [str(uid)]]
    return [pid for pid in own if processes.is_alive(pid) and not is_in_foreign_container(pid)]


def _control_groups(pid: int) -> str:
    try:
        return (processes.PROC / str(pid) / "cgroup").read_text(errors="replace")
    except OSError:
        return ""


def _sudo_rules() -> list[str]:
    if not paths.SUDOERS.is_file() or files.is_foreign(paths.SUDOERS):
        return []
    return paths.SUDOERS.read_text(errors="replace").splitlines(keepends=True)


def _is_for(name: str, rule: str) -> bool:
    return rule.split()[:1] == [name]


def _drop_sudo_rule(name: str) -> None:
    rules = "".join(rule for rule in _sudo_rules() if not _is_for(name, rule))
    files.ensure([File(str(paths.SUDOERS), rules, 0o440)], lambda: None)


def _stop_activity(changes: Changes, account: pwd.struct_passwd) -> None:
    name = account.pw_name
    if (LINGERING / name).exists():
        changes.add(f"{name} no longer lingers", command("loginctl", "disable-linger", name))
    unschedule = partial(_unschedule, account)
    if _schedules(account):
        changes.add(f"{name} loses its crontab and at jobs", unschedule)
    if processes_of(account.pw_uid):
        # Until it has ended, a process can schedule itself again.
        changes.add(f"the processes of {name} are ended", partial(_end_processes, account), unschedule)


def _schedules(account: pwd.struct_passwd) -> list[Path]:
    at_jobs = [path for path in AT_JOBS.glob("[!.]*") if path.lstat().st_uid == account.pw_uid]
    return [path for path in (CRONTABS / account.pw_name, *at_jobs) if path.exists()]


def _unschedule(account: pwd.struct_passwd) -> None:
    for path in _schedules(account):
        path.unlink(missing_ok=True)


def _end_processes(account: pwd.struct_passwd) -> None:
    processes.end(processes_of(account.pw_uid), signal.SIGTERM, _GRACE_SECONDS)
    deadline = time.monotonic() + _GRACE_SECONDS
    while left := processes_of(account.pw_uid):
        if time.monotonic() > deadline:
            raise XpuciError(
                f"Process {left[0]} of the retired account {account.pw_name} cannot be killed, as happens in a hung "
                "GPU driver. Reboot the host, and run the playbook again."
            )
        processes.end(left, signal.SIGKILL, 1)
