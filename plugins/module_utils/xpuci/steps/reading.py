"""One look at the host, for every role. It changes nothing."""

import contextlib
import os
import platform
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from .. import data_places, packages
from ..cycle import state
from ..errors import CannotTellError
from ..hardware import cpu, pci
from ..hardware.files import entries_if_present
from ..health import record
from ..process import SYSTEM_PATH
from ..provision import (
    accounts,
    files,
    foreign_stack,
    in_use,
    job_paths,
    kernels,
    last_run,
    lease,
    package_claims,
    sources,
    tool,
)
from ..provision.runners import survey
from ..spec import own_sources
from ..spec.accounts import AccountFacts
from ..spec.facts import CardFacts, HostFacts, System
from ..spec.foreign import Survey
from ..spec.installed import Installed
from ..spec.orders import ReadHost
from ..upgrade import stack_state
from . import data_folder, docker

_ROOT = Path("/")


def read_host(order: ReadHost) -> HostFacts:
    # First, so that a run which comes and goes during this look shows.
    turn = lease.turn()
    installed, cards, recorded = packages.require_installed(_ROOT), pci.find_cards(_ROOT), last_run.read(_ROOT)
    seats = recorded.provisioned.seats if recorded.provisioned else ()
    needs = [replace(it, account=it.account.on_host(seats)) for it in order.needs]
    moves = data_folder.preview(order.data_folder, (it.on_host(seats).name for it in order.runner_accounts))
    try:
        foreign, is_our_engine, unreadable_claims = foreign_stack.survey(), _is_our_engine(installed), None
    except CannotTellError as error:
        # That is for preflight to refuse, together with all else that is wrong.
        foreign, is_our_engine, unreadable_claims = Survey(), False, str(error)
    return HostFacts(
        system=_system(),
        kernels=kernels.read(cards, _ROOT),
        cards=[_describe(card) for card in cards],
        has_amx=cpu.flags(_ROOT) >= cpu.AMX_FLAGS,
        numa_nodes=list(cpu.numa_nodes()),
        free_gib=_free_gib(order.data_folder),
        last_run=recorded,
        turn=turn,
        runners=survey.facts(order.runners, [account.on_host(seats) for account in order.runner_accounts]),
        busy_runners=_busy_runners(),
        in_use=in_use.survey(cards),
        unusable_paths=[*job_paths.problems(needs), *moves.now.refusals],
        installed=Installed.of(installed),
        own_sources=sources.find(),
        stack=stack_state.read(installed),
        foreign=foreign,
        unreadable_claims=unreadable_claims,
        data_folder=moves,
        docker_preview=docker.preview(order.docker, Installed.of(installed)),
        docker="ce" if is_our_engine else _other_docker(),
        files=files.find(order.files),
        is_reload_owed=files.is_reload_owed(order.units),
        accounts=accounts.survey(order.accounts, seats, has_cards=bool(cards)) if order.accounts else AccountFacts(),
        tool=tool.look(),
        failed_images=record.failed_images(),
    )


def _system() -> System:
    release = platform.freedesktop_os_release()
    return System(
        release["ID"],
        release.get("VERSION_ID", ""),
        release.get("VERSION_CODENAME", ""),
        platform.machine(),
        has_systemd=Path("/run/systemd/system").is_dir(),
        python=sys.executable,
    )


def _busy_runners() -> list[str]:
    busy = []
    for name in state.live_runners():
        # This only informs the admin. The drain is what deals with a state that cannot be read.
        with contextlib.suppress(CannotTellError):
            if state.is_busy(name):
                busy.append(name)
    return busy


def _free_gib(data_folder: str) -> dict[str, float]:
    """The first folder takes the compiler, and the second Docker's images and the kept packages."""
    folders = ("/opt", data_folder or "/var/lib")
    return {folder: shutil.disk_usage(data_places.nearest(Path(folder))).free / 2**30 for folder in folders}


def _describe(card: pci.Card) -> CardFacts:
    pattern = Path(card.model.family.firmware_glob)
    folders = (_ROOT / "lib/firmware" / sub / pattern.parent for sub in ("", "updates"))
    has_firmware = any(entries_if_present(folder, f"{pattern.name}*") for folder in folders)
    return CardFacts(card.address, card.device_id, card.driver, card.numa_node, has_firmware)


def _is_our_engine(installed: dict[str, packages.Package]) -> bool:
    return "docker-ce" in installed and (
        own_sources.source_file("docker").exists() or package_claims.was_added("docker-ce")
    )


def _other_docker() -> str | None:
    if shutil.which("dockerd", path=SYSTEM_PATH):
        return "existing"
    return "snap" if os.path.lexists("/snap/bin/docker") else None
