"""All that one look at a host tells the controller. Nothing here is a secret, because `-vvv` prints it."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..hardware.models import MODELS, Model
from ..packages import leading_numbers
from .accounts import AccountFacts
from .config import HostConfig
from .files import FoundFile
from .foreign import Survey
from .installed import Installed
from .own_sources import FoundSource
from .previews import DataFolderPreview, DockerPreview
from .registration import RunnerFacts
from .stack_facts import StackFacts
from .tool_archive import FoundTool

# The heading of one line of HostFacts.in_use.
CARD_USERS = "Processes with a card open"


@dataclass(frozen=True)
class System:
    # As in /etc/os-release.
    id: str
    version: str
    codename: str
    architecture: str = "x86_64"
    has_systemd: bool = True
    # The one that Ansible has chosen.
    python: str = "/usr/bin/python3"

    @property
    def release(self) -> tuple[str, str]:
        return self.id, self.version


@dataclass(frozen=True)
class CardFacts:
    address: str
    device_id: int
    # The kernel driver that has taken it.
    driver: str | None = None
    numa_node: int | None = None
    has_firmware: bool = True

    @property
    def model(self) -> Model:
        return MODELS[self.device_id]


@dataclass(frozen=True)
class KernelFacts:
    """None stands for "cannot tell"."""

    running: str
    # The releases that have an image in /boot.
    installed: list[str] = field(default_factory=list)
    # Whether a kernel takes a card, by release and then by the card's address.
    takes: dict[str, dict[str, bool | None]] = field(default_factory=dict)
    secure_boot: bool | None = None
    dkms_key_enrolled: bool | None = None
    # Intel's out-of-tree i915 is the one that is loaded.
    dkms_loaded: bool = False

    def refuses(self, release: str, card: CardFacts) -> bool:
        """Whether the kernel's own table rules the card out. The DKMS driver brings its own table."""
        return not card.model.family.dkms and self._answer(release, card) is False

    def suits(self, release: str, card: CardFacts) -> bool:
        model, answer = card.model, self._answer(release, card)
        if release == self.running and card.driver == model.family.driver:
            return True
        return leading_numbers(release) >= model.kernel_floor if model.family.dkms or answer is None else answer

    def _answer(self, release: str, card: CardFacts) -> bool | None:
        return self.takes.get(release, {}).get(card.address)


@dataclass
class LastRun:
    """What earlier runs recorded, as far as it can still be read."""

    # host.json or else its copy, with no secret.
    provisioned: HostConfig | None = None
    # Why host.json cannot be read. That is no refusal, because this very run writes it again.
    unreadable_config: str | None = None
    # The addresses of the cards that the host is known to have had.
    known_cards: list[str] = field(default_factory=list)
    # One message for each file that a later release wrote.
    later_files: list[str] = field(default_factory=list)
    # Whether all this was recorded on another machine, or else why that cannot be told.
    is_copy: bool = False
    unreadable_stamp: str | None = None


@dataclass(frozen=True)
class HostFacts:
    system: System
    kernels: KernelFacts
    cards: list[CardFacts] = field(default_factory=list)
    has_amx: bool = False
    numa_nodes: list[int] = field(default_factory=list)
    # By folder.
    free_gib: dict[str, float] = field(default_factory=dict)
    last_run: LastRun = field(default_factory=LastRun)
    # It moves whenever a run takes or gives back the lease. None while one has it.
    turn: int | None = 0
    runners: RunnerFacts = field(default_factory=RunnerFacts)
    # The runners that have a job just now.
    busy_runners: list[str] = field(default_factory=list)
    # A line for each kind of thing that other people have on the cards or in Docker.
    in_use: list[str] = field(default_factory=list)
    # Why jobs could not use a hook or a folder that the inventory names.
    unusable_paths: list[str] = field(default_factory=list)

    installed: Installed = field(default_factory=Installed)
    # By name.
    own_sources: dict[str, FoundSource] = field(default_factory=dict)
    stack: StackFacts = field(default_factory=StackFacts)
    foreign: Survey = field(default_factory=Survey)
    # Why the record of xpuci's packages cannot be read.
    unreadable_claims: str | None = None

    # `ce` if xpuci installed it, `existing` or `snap`.
    docker: str | None = None
    docker_preview: DockerPreview = field(default_factory=DockerPreview)
    data_folder: DataFolderPreview = field(default_factory=DataFolderPreview)

    # Of the files that were asked about, those that are there.
    files: dict[str, FoundFile] = field(default_factory=dict)
    # systemd goes by an earlier text of a runner's unit.
    is_reload_owed: bool = False
    accounts: AccountFacts = field(default_factory=AccountFacts)
    tool: FoundTool = field(default_factory=FoundTool)
    # The images in which a card is recorded to have failed.
    failed_images: list[str] = field(default_factory=list)
