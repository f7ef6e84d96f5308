"""Makes a copied disk forget the machine that it came from. GitHub is told nothing: the original goes on."""

import shutil
from collections.abc import Sequence

from .. import machine
from ..cycle import layout as cycle_layout
from ..smoke import measure
from . import folder, install, layout, records
from .records import Registration


def forget_original(wanted: Sequence[Registration]) -> None:
    """The record of what xpuci installed describes the disk, and stays."""
    for name in records.names():
        if name in (runner.name for runner in wanted):
            # The play has already set up the unit of this name.
            cycle_layout.record(name).unlink(missing_ok=True)
            install.discard(name)
        else:
            install.retire(name, needed_users=[runner.user for runner in wanted])
    # A run that was cut short may have left a key with no record, and that would be adopted.
    for path in layout.PARENT.glob("*/.runner"):
        folder.write_identity(path.parent.name, {})
    if measure.BASELINES.exists():
        shutil.rmtree(measure.BASELINES)
    # Last, because the stamp is what keeps the supervisors from the original's keys.
    machine.stamp()
