"""An ephemeral runner's earlier identities that GitHub would not delete, because it believes that they have a job."""

from dataclasses import asdict, dataclass

from .. import paths, store
from ..spec.registration import Registration

SCHEMA = 1
_REMEDY = "Remove it. GitHub drops the identities that it listed after a day."


@dataclass(frozen=True)
class _Leftovers:
    url: str
    ids: list[int]


def load(runner: Registration) -> list[int]:
    stored = store.read(paths.runner_upkeep(runner.name) / "leftovers.json", SCHEMA, _Leftovers, _REMEDY)
    # At another address, the same numbers are other people's runners.
    return stored.ids if stored and stored.url.lower() == runner.url.lower() else []


def save(runner: Registration, ids: list[int]) -> None:
    store.save(paths.runner_upkeep(runner.name) / "leftovers.json", SCHEMA, asdict(_Leftovers(runner.url, ids)))
