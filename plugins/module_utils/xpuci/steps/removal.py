"""Takes xpuci off a host that has no runners left."""

from ..provision.apt import Apt
from ..spec.orders import Remove
from ..spec.replies import Removed
from ..upgrade.removal import Removal
from .context import Context


def remove(order: Remove, context: Context) -> Removed:
    if not context.check_mode:
        # A runner that was installed by hand may be using the driver that is about to go.
        context.quiesce("removing xpuci")()
    removal = Removal(order.stack, Apt(context.terms.apt_lock_timeout), order.huggingface_token, context.check_mode)
    removal.run()
    return Removed(removal.handback, removal.failures)
