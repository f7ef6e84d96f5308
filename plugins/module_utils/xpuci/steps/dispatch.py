"""Which code carries out which order."""

import contextlib
from dataclasses import dataclass
from functools import partial

from .. import fence
from ..cycle import quiet, stop_timeout
from ..provision import lease
from ..spec import orders
from ..spec.lease import Run
from ..spec.orders import Order
from .context import Context


@dataclass(frozen=True)
class Answer:
    # A dataclass of `spec`, or None.
    reply: object
    # A job may take hours, so what the controller has read of the host may no longer hold.
    has_waited: bool


def carry_out(order: Order, context: Context) -> Answer:
    attempts = 0

    def attempt() -> object:
        nonlocal attempts
        attempts += 1
        return _reply(order, context)

    with _fenced(context.terms.leased_to):
        reply = quiet.with_a_fresh_plan(attempt)
    return Answer(reply, has_waited=attempts > 1)


def _fenced(holder: Run | None) -> contextlib.AbstractContextManager[None]:
    if holder is None:
        return contextlib.nullcontext()
    # Any package's scripts may reload systemd.
    return fence.standing(partial(lease.require, holder), stop_timeout.cover_older_supervisors)


def _reply(order: Order, context: Context) -> object:
    """The host compiles a module's imports anew for each call, so each order imports only its own code.

    This is no `match`, because ansible-core 2.22 does not look for imports in one, and would leave their files out.
    """
    if isinstance(order, orders.ReadHost):
        from . import reading

        return reading.read_host(order)
    if isinstance(order, orders.TakeLease | orders.ReleaseLease):
        from . import leasing

        return leasing.carry_out(order)
    if isinstance(order, orders.MoveData):
        from . import data_folder

        return data_folder.move_data(order, context)
    if isinstance(order, orders.PreparePackages | orders.HoldKernel | orders.ChangeStack):
        from . import stack

        return stack.carry_out(order, context)
    if isinstance(order, orders.InstallSoftware):
        from . import software

        return software.install(order, context)
    if isinstance(order, orders.ConfigureDocker):
        from . import docker

        return docker.configure(order, context)
    if isinstance(order, orders.EnsureAccounts):
        from . import accounts

        return accounts.ensure(order, context)
    if isinstance(order, orders.WriteFiles | orders.InstallTool):
        from . import files

        return files.carry_out(order, context)
    if isinstance(order, orders.RunSmoke):
        from . import checks

        return checks.smoke(order)
    if isinstance(
        order,
        orders.SurveyRunners
        | orders.ForgetOriginal
        | orders.FetchRunner
        | orders.QuiesceRunners
        | orders.ChangeRunners,
    ):
        from . import runners

        return runners.carry_out(order, context)
    if isinstance(order, orders.StartRunners):
        from . import online

        return online.start_runners(order.surely_accepted)
    if isinstance(order, orders.Remove):
        from . import removal

        return removal.remove(order, context)
    if isinstance(order, orders.DrainRunners | orders.ResumeRunners | orders.Inspect):
        from . import fleet

        return fleet.carry_out(order, context)
    raise NotImplementedError(type(order).__name__)
