"""What earlier runs recorded on a host, as far as it can still be read."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from .. import machine, paths, store
from ..errors import CannotTellError
from ..hardware.files import read_text
from ..spec import config, cycle_settings
from ..spec.facts import LastRun

# Release 0.1.0 kept no copy. These files of its state name the cards that its runners had.
_WITNESSES = ("metrics/runners.json", "baselines/*.json")
_QUOTED_ADDRESS = re.compile(r'"([0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])"')

_Value = TypeVar("_Value")


def read(root: Path) -> LastRun:
    found = LastRun()

    def attempt(load: Callable[[Path], _Value | None], path: Path) -> _Value | None:
        try:
            return load(root / path.relative_to("/"))
        except store.LaterSchemaError as error:
            found.later_files.append(str(error))
        except CannotTellError as error:
            if path == paths.HOST_CONFIG:
                found.unreadable_config = str(error)
        return None

    main, spare = attempt(config.load_public, paths.HOST_CONFIG), attempt(config.load_public, paths.HOST_CONFIG_COPY)
    # The roles write these two afresh, so all that matters is whether they may.
    attempt(config.load_environments, paths.ENVIRONMENTS)
    attempt(lambda path: store.read(path, cycle_settings.SCHEMA, dict[str, Any], ""), paths.CYCLE_SETTINGS)
    try:
        found.is_copy = machine.is_copy()
    except CannotTellError as error:
        found.unreadable_stamp = str(error)
    if found.is_copy:
        # This machine never had the original's cards, so it has lost none.
        return found
    if host := main or spare:
        found.provisioned = host.with_environments({})
        # Damage can also leave a file that is well formed and lacks a card.
        fuller = spare if spare and len(spare.cards) > len(host.cards) else host
        found.known_cards = list(fuller.cards)
    else:
        found.known_cards = _witnessed_cards(root / paths.STATE_DIR.relative_to("/"))
    return found


def _witnessed_cards(state: Path) -> list[str]:
    """They are searched as text, because whatever damaged host.json may have cut them short too."""
    files = [path for pattern in _WITNESSES for path in state.glob(pattern)]
    return sorted({address for path in files for address in _QUOTED_ADDRESS.findall(read_text(path) or "")})
