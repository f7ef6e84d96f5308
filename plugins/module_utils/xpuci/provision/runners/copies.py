"""Makes a copied disk forget the machine that it came from. GitHub is told nothing: the original goes on."""

import shutil
from collections.abc import Sequence

from ... import machine, paths
from ...runner import folder, records
from ...smoke import measure
from ...spec.registration import Registration
from . import install


def forget_original(wanted: Sequence[Registration]) -> None:
    """The record of what xpuci installed describes the disk, and stays."""
    for name in records.names():
        if name in (runner.name for runner in wanted):
            # The play has already set up the unit of this name.
            paths.cycle_record(name).unlink(missing_ok=True)
            install.discard(name)
        else:
            install.retire(name, needed_users=[runner.user for runner in wanted])
    # A run that was cut short may have left a key with no record, and that would be adopted.
    for path in paths.RUNNER_FOLDERS.glob("*/.runner"):
        folder.write_identity(path.parent.name, {})
    if measure.BASELINES.exists():
        shutil.rmtree(measure.BASELINES)
    # Last, because the stamp is what keeps the supervisors from the original's keys.
    machine.stamp()
