"""What only the host can judge of Docker and of the data folder: the results of dry runs of the code that acts."""

from dataclasses import dataclass, field

from .work import Work


@dataclass(frozen=True)
class DockerPreview:
    # xpuci installed the engine, or there is none yet.
    is_ours: bool = True
    is_running: bool = False
    # Who else uses the engine, if anyone does.
    users: str | None = None
    # The settings' work if the engine's packages stay as they are, and if new ones come first.
    settings: Work = field(default_factory=Work)
    settings_after_packages: Work = field(default_factory=Work)
    # The first engine finds its settings in place, and needs no restart for them.
    is_set_before_start: bool = False
    # daemon.json will keep the images somewhere else than in the usual folder.
    has_chosen_root: bool = False


@dataclass(frozen=True)
class DataFolderPreview:
    now: Work = field(default_factory=Work)
    # What follows once the accounts that are missing are made.
    with_new_homes: Work = field(default_factory=Work)
    # What follows if an engine of xpuci's comes to run, where none runs now.
    with_new_engine: Work = field(default_factory=Work)
