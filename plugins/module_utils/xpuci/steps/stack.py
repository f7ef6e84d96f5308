"""Fetches each role's packages while jobs run, then installs them all, and proves or undoes that as a whole."""

from ..cycle import locks
from ..provision import kernel_holds
from ..provision.apt import Apt
from ..spec import kernel_packages
from ..spec.judgement import Outcome
from ..spec.orders import ChangeStack, HoldKernel, PreparePackages
from ..spec.replies import Prepared
from ..spec.work import Work
from ..upgrade import deb_cache, preparation, transaction, undo
from .context import Context


def carry_out(order: PreparePackages | HoldKernel | ChangeStack, context: Context) -> Prepared | Work | Outcome:
    apt = Apt(context.terms.apt_lock_timeout)
    if isinstance(order, HoldKernel):
        return kernel_packages.hold_work(order.held, kernel_holds.ensure(order.held, apt))
    with locks.stack():
        if isinstance(order, ChangeStack):
            return _change(order, apt, context)
        transaction.mend(apt)
        return preparation.prepare(order, apt, context.quiesce("installing packages"))


def _change(order: ChangeStack, apt: Apt, context: Context) -> Outcome:
    change = transaction.Transaction(
        apt, context.terms.drain_timeout, order.slowdown_limit, order.images, order.trial_timeout
    )
    if order.resume:
        return change.advance()
    deb_cache.take_as_verified(order.verified_files)
    return change.begin(undo.plans() if order.undo else order.plans, order.undo)
