"""xpuci_data_folder: the moves before any package arrives, and those that follow from a new engine or new accounts."""

from ...module_utils.xpuci.spec.orders import MoveData
from ...module_utils.xpuci.spec.work import Work
from .host import Host


def order(host: Host) -> MoveData:
    return MoveData(host.settings.data_folder)


def work(host: Host) -> Work:
    return host.facts.data_folder.now


def additions(host: Host) -> Work:
    preview, docker, following = host.facts.data_folder, host.facts.docker_preview, Work()
    if "accounts" in host.earlier:
        following += preview.with_new_homes
    comes_to_run = "docker_settings" in host.earlier and host.settings.docker.is_used and not docker.is_running
    if comes_to_run and docker.is_ours and not docker.has_chosen_root:
        following += preview.with_new_engine
    return following


def can_have_additions(host: Host) -> bool:
    return bool(host.settings.data_folder)
