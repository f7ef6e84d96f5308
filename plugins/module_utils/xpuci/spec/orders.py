"""All that the controller can ask of a host. steps/dispatch.py says which code carries each order out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from .accounts import Account, AccountsQuestion, Needs, WantedAccounts
from .apt_source import Source
from .docker_settings import secrets_in
from .files import File, FileQuestion
from .lease import Run
from .registration import Assignment, Registration, WantedRunners
from .release import Release
from .request import Request
from .stack_records import Plan


@dataclass(frozen=True)
class Order:
    # Without the lease, a change would carry on after its run was replaced.
    needs_lease = True

    def secrets(self) -> Iterable[str]:
        """What must be blotted out of a failure's message, since a program may quote its input."""
        return ()


@dataclass(frozen=True)
class Terms:
    """What holds for any order."""

    # Seconds to wait for running jobs, and for apt's lock.
    drain_timeout: int
    apt_lock_timeout: int
    # The order stops as soon as this run has lost the lease. None for one that needs no lease.
    leased_to: Run | None = None
    # As a play's `environment`, a proxy's password would be on a command line, where jobs can read it.
    environment: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class ReadHost(Order):
    """It has what the inventory alone decides, so that one call can say how the host differs."""

    needs_lease = False

    needs: list[Needs] = field(default_factory=list)
    data_folder: str = ""
    # None leaves Docker's settings unread.
    docker: ConfigureDocker | None = None
    accounts: AccountsQuestion | None = None
    files: list[FileQuestion] = field(default_factory=list)
    # The runners' systemd units.
    units: list[str] = field(default_factory=list)
    runners: WantedRunners = field(default_factory=WantedRunners)
    # One for each of the runners. The host knows which spelling of it the runner has had.
    runner_accounts: list[Account] = field(default_factory=list)

    def secrets(self) -> Iterable[str]:
        return self.docker.secrets() if self.docker else ()


@dataclass(frozen=True)
class TakeLease(Order):
    needs_lease = False

    run: Run
    # A run that is known to be dead.
    instead_of: Run | None = None
    # As in InstallTool. It is kept for the run's later orders, and is not installed.
    tool: str = field(default="", repr=False)


@dataclass(frozen=True)
class ReleaseLease(Order):
    needs_lease = False

    run: Run


@dataclass(frozen=True)
class MoveData(Order):
    # Empty moves everything back.
    folder: str


@dataclass(frozen=True)
class PreparePackages(Order):
    role: str
    request: Request
    sources: list[Source] = field(default_factory=list)
    # The admin agrees that packages which xpuci did not install are replaced.
    replace_existing: bool = False
    # Go on although the files for a rollback cannot be had.
    allow_no_rollback: bool = False


@dataclass(frozen=True)
class HoldKernel(Order):
    held: bool


@dataclass(frozen=True)
class ChangeStack(Order):
    slowdown_limit: int
    images: tuple[str, ...]
    trial_timeout: int
    # By role. None for a role that needs nothing.
    plans: dict[str, Plan | None] = field(default_factory=dict)
    # What this run has hashed already, as `deb_cache.verified` gives it.
    verified_files: dict[str, str] = field(default_factory=dict)
    # Go back to the sets from before the last upgrade.
    undo: bool = False
    # Carry on after a reboot.
    resume: bool = False


@dataclass(frozen=True)
class InstallSoftware(Order):
    # Each one's version, or its first numbers; "" for any.
    packages: dict[str, str] = field(default_factory=dict)
    # Some package must match each of these.
    patterns: list[str] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    # They are the host's first engine, and daemon.json gets xpuci's defaults before it starts.
    with_docker_defaults: bool = False


@dataclass(frozen=True)
class ConfigureDocker(Order):
    # False takes back what xpuci set.
    is_used: bool
    # daemon.json's keys, as far as the inventory gives them.
    settings: dict[str, Any] = field(repr=False)

    def secrets(self) -> Iterable[str]:
        return secrets_in(self.settings)


@dataclass(frozen=True)
class EnsureAccounts(Order):
    wanted: WantedAccounts
    huggingface_token: str = field(default="", repr=False)

    def secrets(self) -> Iterable[str]:
        return [self.huggingface_token]


@dataclass(frozen=True)
class WriteFiles(Order):
    files: list[File]
    # The systemd units that the files make up.
    units: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class InstallTool(Order):
    # The zip archive, in base64.
    packed: str = field(repr=False)


@dataclass(frozen=True)
class RunSmoke(Order):
    level: str
    images: tuple[str, ...]


@dataclass(frozen=True)
class SurveyRunners(Order):
    needs_lease = False

    wanted: WantedRunners


@dataclass(frozen=True)
class ForgetOriginal(Order):
    # These keep their units and their accounts.
    wanted: list[Registration]


@dataclass(frozen=True)
class FetchRunner(Order):
    # The runner whose proxy is used.
    name: str
    release: Release


@dataclass(frozen=True)
class QuiesceRunners(Order):
    pass


@dataclass(frozen=True)
class ChangeRunners(Order):
    wanted: WantedRunners
    assignments: list[Assignment]
    retire: list[str]

    def secrets(self) -> Iterable[str]:
        # An App's id is public, and so short that it would blot out other numbers.
        return [value for it in self.assignments for name, value in it.secrets.items() if name != "app_id"]


@dataclass(frozen=True)
class Remove(Order):
    """For a host whose runners are retired. In check mode it only says what it would do."""

    stack: bool
    huggingface_token: str = field(default="", repr=False)

    def secrets(self) -> Iterable[str]:
        return [self.huggingface_token]


@dataclass(frozen=True)
class StartRunners(Order):
    # Runners whose version GitHub cannot have retired.
    surely_accepted: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class DrainRunners(Order):
    needs_lease = False

    owner: str
    reason: str
    # Empty for all. It may also name runners of other hosts.
    runners: tuple[str, ...]


@dataclass(frozen=True)
class ResumeRunners(Order):
    needs_lease = False

    owner: str
    runners: tuple[str, ...]
    # Lift other people's drains too.
    force: bool


@dataclass(frozen=True)
class Inspect(Order):
    needs_lease = False

    # Of the smoke check. None leaves that out.
    level: str | None = None
    images: tuple[str, ...] = ()
