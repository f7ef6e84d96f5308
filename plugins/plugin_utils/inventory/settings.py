"""One host's inventory, checked and typed. Nothing after `reading.read` sees a variable as it was typed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.github.credential import Credential
from ...module_utils.xpuci.spec import cycle_settings, release
from ...module_utils.xpuci.spec.apt_source import Source
from ...module_utils.xpuci.spec.firmware_files import FirmwareFile
from ...module_utils.xpuci.spec.levels import Level
from .driver_sets import DriverSet
from .profiles import Profile
from .runners import RunnerSettings


class Route(str, Enum):
    AUTO = "auto"
    RELEASE = "release"
    OMIX = "omix"
    LTS = "lts"
    PPA = "ppa"
    DISTRO = "distro"
    PREINSTALLED = "preinstalled"


class Engine(str, Enum):
    AUTO = "auto"
    CE = "ce"
    DISTRO = "distro"
    EXISTING = "existing"
    NONE = "none"


@dataclass(frozen=True)
class Repository:
    url: str
    key_url: str
    key_fingerprints: tuple[str, ...]
    # The variable that lists them, for errors to name.
    key_variable: str

    def source(self, name: str, suite: str, component: str) -> Source:
        return Source(name, self.url, suite, component, self.key_url, list(self.key_fingerprints), self.key_variable)


@dataclass(frozen=True)
class RunSettings:
    """How a playbook goes about its work."""

    drain_timeout: int
    apt_lock_timeout: int
    break_lease: bool
    allow_reboot: bool
    reboot_timeout: int
    trial_timeout: int
    slowdown_limit: int
    allow_no_rollback: bool
    upgrade_batch: int
    remove_stack: bool
    drain_owner: str
    drain_reason: str
    drain_runners: tuple[str, ...]
    resume_force: bool
    report_folder: str
    # For all that an order runs on the host. It may hold a proxy's password.
    environment: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True)
class PreflightSettings:
    # The exact number, if the inventory states one.
    gpu_count: int | None
    free_gib: int


@dataclass(frozen=True)
class IntelSettings:
    """Intel's apt repository serves both the kernel side and the driver set."""

    repository: Repository
    lts_release: str
    # Empty for the host's own.
    ubuntu_codename: str


@dataclass(frozen=True)
class IntelGpuSettings:
    firmware_version: str
    firmware_files: tuple[FirmwareFile, ...]
    kernel_packages: tuple[str, ...]
    dkms_kernel_ceiling: tuple[int, ...]
    dkms_key_trusted: bool


@dataclass(frozen=True)
class LevelZeroSettings:
    route: Route
    version: str
    replace_existing: bool
    release_url: str
    # The set that `version` names. None if there is none, which matters only on the route `release`.
    driver_set: DriverSet | None
    omix_release: str
    ppa: Repository


@dataclass(frozen=True)
class OneapiSettings:
    version: str
    components: tuple[str, ...]
    newest_gcc_headers: bool
    repository: Repository


@dataclass(frozen=True)
class DockerSettings:
    engine: Engine
    version: str
    # Only what the inventory asks for, since the defaults depend on what the host's daemon.json has.
    daemon_options: Mapping[str, object] = field(repr=False)
    # Its addresses are empty where they follow from the host's distribution.
    repository: Repository

    @property
    def is_used(self) -> bool:
        return self.engine is not Engine.NONE


@dataclass(frozen=True)
class AccountSettings:
    groups: tuple[str, ...]
    render_gid: int | None
    sudo: bool
    huggingface: bool | None
    huggingface_token: str = field(repr=False)
    packages: tuple[str, ...]


@dataclass(frozen=True)
class SmokeSettings:
    level: Level
    images: tuple[str, ...]
    kernel_timeout: int
    waived_checks: tuple[str, ...]


@dataclass(frozen=True)
class RegistrationSettings:
    sound_credential: Credential
    credential_problems: tuple[str, ...]
    replace: bool
    take_over: tuple[str, ...]
    releases: release.Source
    self_update: bool

    @property
    def credential(self) -> Credential:
        """A bad one stops only what needs it, and so no drain or rollback."""
        if self.credential_problems:
            raise UsageError("\n".join(self.credential_problems))
        return self.sound_credential


@dataclass(frozen=True)
class Settings:
    host_name: str
    profile: Profile
    runners: tuple[RunnerSettings, ...]
    # Empty where it is not set.
    data_folder: str
    run: RunSettings
    preflight: PreflightSettings
    intel: IntelSettings
    intel_gpu: IntelGpuSettings
    level_zero: LevelZeroSettings
    oneapi: OneapiSettings
    docker: DockerSettings
    accounts: AccountSettings
    smoke: SmokeSettings
    cycle: cycle_settings.Settings
    registration: RegistrationSettings
