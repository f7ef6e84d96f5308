"""The steps that the controller asks a host for, and their answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from .. import machine
from ..cycle import drain
from ..errors import XpuciError
from ..machine import Standing
from ..provision import accounts
from . import copies, holdings, install, records, survey
from .records import Registration
from .release import Release, Source


def run(given: Mapping[str, Any], quiesce: Callable[[], None]) -> dict[str, Any]:
    """`given` has the arguments of the module `runner_folders`."""
    source = Source(**given["source"])
    if given["step"] == "survey":
        return _survey([Registration(**it) for it in given["runners"]], source, given["take_over"])
    if given["step"] == "forget":
        if machine.is_copy():
            quiesce()
            copies.forget_original([Registration(**it) for it in given["runners"]])
        return {"changed": True}
    machine.refuse_copy()
    if given["step"] == "fetch":
        try:
            for runner in given["runners"]:
                install.fetch(runner["name"], Release(**runner["release"]))
        except XpuciError as error:
            # The controller knows whether the runner can do without.
            return {"problem": str(error)}
        return {"problem": None}
    if given["step"] == "drain":
        quiesce()
        return {"records": [asdict(record.registration) for record in records.load_all()]}
    orders = [install.Order.from_json(fields, given["secrets"]) for fields in given["runners"]]
    due = [install.prepare(order, given["take_over"]) for order in orders]
    # Before any change: after a wait the step starts again, and a runner must not register twice.
    if any(prepared.needs_drain for prepared in due):
        quiesce()
    if due and not records.names():
        # Then not even a run that is cut short leaves a registration with no stamp.
        machine.stamp()
    if given["retire"]:
        drain.hand_on(given["retire"], sorted({order.wanted.name for order in orders} - set(records.names())))
    for prepared in due:
        install.apply(prepared, source, given["drain_timeout"])
    # Last, so that a registration which fails has cost nothing.
    mounts = [install.retire(name) for name in given["retire"]]
    # An account loses its rights in the run that moves its runner to another one.
    accounts.strip_unused()
    install.prune_archives()
    # Not before, because the stamp vouches for every registration that is left.
    if records.names() and not machine.is_stamp_current():
        machine.stamp()
    return {"changed": True, "mounts": [str(mount) for mount in mounts if mount]}


def _survey(wanted: Sequence[Registration], source: Source, take_over: Sequence[str]) -> dict[str, Any]:
    held = holdings.read()
    if held.standing is Standing.COPY:
        # As the host will be once it has forgotten the original.
        runners = {it.name: survey.Local(repairs=[survey.UNPACK]) for it in wanted}
        others = []
    else:
        runners = {it.name: survey.runner(it, source, take_over) for it in wanted}
        others = [name for name in held.by_name if name not in runners]
    return {
        "runners": {name: asdict(local) for name, local in runners.items()},
        "others": others,
        "holdings": asdict(held) | {"standing": held.standing.value},
    }
