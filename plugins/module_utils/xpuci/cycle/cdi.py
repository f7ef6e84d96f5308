"""Keeps a runner's CDI spec right. It is written before each job, because node numbers change with a boot."""

import contextlib
import json
import shutil

from .. import paths, store
from ..hardware import container_access, pci


def publish(name: str, addresses: tuple[str, ...]) -> None:
    withdraw(name)
    if not (cards := [card for card in pci.find_cards() if card.address in addresses]):
        return
    store.make_directory(folder := paths.CARD_LINKS / name)
    for link, target in container_access.by_path_links(cards).items():
        (folder / link).symlink_to(target)
    store.write_atomically(paths.cdi_spec(name), json.dumps(container_access.cdi_spec(name, cards, folder)).encode())


def withdraw(name: str) -> None:
    paths.cdi_spec(name).unlink(missing_ok=True)
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(paths.CARD_LINKS / name)
