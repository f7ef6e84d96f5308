"""Keeps a runner's CDI spec right. It is written before each job, because node numbers change with a boot."""

import contextlib
import json
import shutil

from .. import store
from ..hardware import grant, pci
from . import layout


def publish(name: str, addresses: tuple[str, ...]) -> None:
    withdraw(name)
    if not (cards := [card for card in pci.find_cards() if card.address in addresses]):
        return
    store.make_directory(folder := layout.BY_PATH / name)
    for link, target in grant.by_path_links(cards).items():
        (folder / link).symlink_to(target)
    store.write_atomically(layout.cdi_spec(name), json.dumps(grant.cdi_spec(name, cards, folder)).encode())


def withdraw(name: str) -> None:
    layout.cdi_spec(name).unlink(missing_ok=True)
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(layout.BY_PATH / name)
