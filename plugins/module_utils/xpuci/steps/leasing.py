"""Takes or gives back a run's right to change the host."""

import base64

from .. import paths
from ..cycle import stop_timeout
from ..provision import lease, tool
from ..spec.lease import LeaseAnswer
from ..spec.orders import ReleaseLease, TakeLease
from ..spec.tool_archive import unzipped
from ..upgrade import boot


def carry_out(order: TakeLease | ReleaseLease) -> LeaseAnswer | None:
    if isinstance(order, ReleaseLease):
        lease.release(order.run)
        return None
    boot.renew_deadline()
    stop_timeout.cover_older_supervisors()
    turn = lease.turn()
    other = lease.acquire(order.run, order.instead_of)
    if order.tool and not other:
        tool.write(unzipped(base64.b64decode(order.tool)), paths.TOOL_OF_THE_RUN)
    return LeaseAnswer(other, turn)
