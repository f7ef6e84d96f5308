"""What the controller asks of a host about its runners."""

from .. import machine
from ..cycle import drain
from ..errors import XpuciError
from ..provision import accounts
from ..provision.runners import copies, install, survey
from ..runner import records
from ..spec.orders import ChangeRunners, FetchRunner, ForgetOriginal, QuiesceRunners, SurveyRunners
from ..spec.registration import FORGETTING, RunnerSurvey
from ..spec.replies import Drained, Fetched, RunnersChanged
from ..spec.work import Work
from .context import Context

_REASON = "changing the runners"


def carry_out(
    order: SurveyRunners | ForgetOriginal | FetchRunner | QuiesceRunners | ChangeRunners, context: Context
) -> RunnerSurvey | Fetched | Drained | RunnersChanged | Work:
    if isinstance(order, SurveyRunners):
        return survey.take(order.wanted)
    if isinstance(order, ForgetOriginal):
        return _forget_original(order, context)
    machine.refuse_copy()
    if isinstance(order, FetchRunner):
        return _fetch(order)
    if isinstance(order, QuiesceRunners):
        context.quiesce(_REASON)()
        return Drained([record.registration for record in records.load_all()])
    return _change(order, context)


def _forget_original(order: ForgetOriginal, context: Context) -> Work:
    if not machine.is_copy():
        return Work()
    context.quiesce(_REASON)()
    copies.forget_original(order.wanted)
    return Work([FORGETTING])


def _fetch(order: FetchRunner) -> Fetched:
    try:
        install.fetch(order.name, order.release)
    except XpuciError as error:
        return Fetched(str(error))
    return Fetched()


def _change(order: ChangeRunners, context: Context) -> RunnersChanged:
    due = [install.prepare(assignment, order.wanted.take_over) for assignment in order.assignments]
    # Before any change: after a wait the order starts again, and a runner must not register twice.
    if any(prepared.needs_drain for prepared in due):
        context.quiesce(_REASON)()
    if due and not records.names():
        # Then not even a run that is cut short leaves a registration with no stamp.
        machine.stamp()
    if order.retire:
        drain.hand_on(order.retire, sorted({it.wanted.name for it in order.assignments} - set(records.names())))
    for prepared in due:
        install.apply(prepared, order.wanted.source, context.terms.drain_timeout)
    # Last, so that a registration which fails has cost nothing.
    mounts = [install.retire(name) for name in order.retire]
    # An account loses its rights in the run that moves its runner to another one.
    accounts.strip_unused()
    install.prune_archives()
    # Not before, because the stamp vouches for every registration that is left.
    if records.names() and not machine.is_stamp_current():
        machine.stamp()
    return RunnersChanged([str(mount) for mount in mounts if mount])
