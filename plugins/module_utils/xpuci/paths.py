"""Where xpuci keeps things on a host. All of it belongs to root, except a runner's folder and its timings."""

from pathlib import Path

ROOT = Path("/")

TOOL = ROOT / "usr/local/bin/xpuci"
JOB_SCRIPTS = ROOT / "usr/local/lib/xpuci/job-cycle"
JOB_STARTED_HOOK = JOB_SCRIPTS / "job-started.sh"
# Belongs to root, so that no job can move or replace a runner's folder. It is not /opt/actions-runner because
# runners installed by hand often live there, and their jobs own that folder.
RUNNER_FOLDERS = ROOT / "opt/xpuci/runners"

CONFIG_DIR = ROOT / "etc/xpuci"
HOST_CONFIG = CONFIG_DIR / "host.json"
CYCLE_SETTINGS = CONFIG_DIR / "cycle.json"
# Only root may read it: a runner's environment may hold a proxy's password.
ENVIRONMENTS = CONFIG_DIR / "environments.json"
# The names in smoke_images, which are never pruned.
KEPT_IMAGES = CONFIG_DIR / "kept-images.json"
ONEAPI_SCRIPT = CONFIG_DIR / "oneapi.sh"
# Points at the pinned /opt/intel/oneapi/compiler/<version>, so that a rollback only has to move a link.
COMPILER_LINK = CONFIG_DIR / "compiler"

STATE_DIR = ROOT / "var/lib/xpuci"
# So that damage to one file cannot hide that a card has gone.
HOST_CONFIG_COPY = STATE_DIR / "host-copy.json"
DRAINS = STATE_DIR / "drains.json"
HOST_HOLD = STATE_DIR / "hold.json"
# While it exists, the installed stack has no verdict.
UPGRADE_JOURNAL = STATE_DIR / "stack/journal.json"
CYCLE_RECORDS = STATE_DIR / "runners"
CRASH_DUMPS = STATE_DIR / "crash-dumps"
# Only root may read it: a registration holds the runner's key, or an ephemeral runner's credential.
REGISTRATIONS = STATE_DIR / "registrations"
RUNNER_UPKEEP = STATE_DIR / "upkeep"

CACHE_DIR = ROOT / "var/cache/xpuci"
RUNNER_ARCHIVES = CACHE_DIR / "actions-runner"

RUNTIME_DIR = ROOT / "run/xpuci"
# systemd makes a folder here when a runner's unit starts and removes it when the unit ends, so none goes stale.
LIVE_RUNNERS = RUNTIME_DIR / "runners"
LOCKS = RUNTIME_DIR / "locks"
# The tool of the run that has the lease, if the installed one is another.
TOOL_OF_THE_RUN = RUNTIME_DIR / "tool-of-the-run"
RUNNER_ARCHIVES_LOCK = RUNTIME_DIR / "runner-archives.lock"
CARD_LINKS = RUNTIME_DIR / "by-path"
FUTILE_PRUNE = RUNTIME_DIR / "futile-prune"

# In the folders of other programs.
CDI_SPECS = ROOT / "run/cdi"
SYSTEMD_UNITS = ROOT / "etc/systemd/system"
RUNNER_UNIT_TEMPLATE = SYSTEMD_UNITS / "xpuci-runner@.service"
SUDOERS = ROOT / "etc/sudoers.d/xpuci"
NEEDRESTART_CONFIG = ROOT / "etc/needrestart/conf.d/xpuci.conf"
UNATTENDED_UPGRADES_CONFIG = ROOT / "etc/apt/apt.conf.d/99xpuci-no-reboot"


def runner_unit(name: str) -> str:
    return f"xpuci-runner@{name}.service"


def runner_drop_in(name: str) -> Path:
    return SYSTEMD_UNITS / f"{runner_unit(name)}.d" / "xpuci-seat.conf"


def runner_folder(name: str) -> Path:
    """The runner's user owns it, and so does every job: root never runs or trusts what is in it."""
    return RUNNER_FOLDERS / name


def runner_upkeep(name: str) -> Path:
    """What a supervisor keeps beside the registration, whose fields are fixed while older supervisors may read it."""
    return RUNNER_UPKEEP / name


def runner_archive(sha256: str) -> Path:
    return RUNNER_ARCHIVES / f"{sha256}.tar.gz"


def cycle_record(name: str) -> Path:
    return CYCLE_RECORDS / f"{name}.json"


def live_state(name: str) -> Path:
    return LIVE_RUNNERS / name / "state.json"


def recheck_request(name: str) -> Path:
    return LIVE_RUNNERS / name / "recheck"


def listener_timings(name: str) -> Path:
    return LIVE_RUNNERS / name / "timings"


def hook_socket(name: str) -> Path:
    return LIVE_RUNNERS / name / "hook.sock"


def cdi_spec(name: str) -> Path:
    return CDI_SPECS / f"xpuci-{name}.json"
