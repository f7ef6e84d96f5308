"""Whether the hardware computes correct answers."""

import contextlib

from ..cycle import locks, state
from ..errors import XpuciError
from ..health import verdict
from ..provision import inspection
from ..render import table, text
from ..spec import config
from ..spec.orders import RunSmoke
from ..spec.replies import FORGOTTEN_FAILURES, Checked
from ..spec.work import Work


def smoke(order: RunSmoke) -> Checked:
    work = _forget_other_images(order.images)
    report = inspection.smoke(order.level, order.images)
    if not report.healthy:
        raise XpuciError(table.render(report))
    return Checked(work, [text.verdict(report)])


def _forget_other_images(images: tuple[str, ...]) -> Work:
    """Or an image that was tried once, and that no job uses, would keep the cards out for good."""
    with contextlib.ExitStack() as seats:
        # A runner that is retrying the image just now would put the failure back.
        for seat in (config.load() or config.HostConfig()).seats:
            seats.enter_context(locks.borrow_seat(seat.name))
        changed = verdict.forget_images(keep=images)
    if not changed:
        return Work()
    state.request_rechecks()
    return Work([FORGOTTEN_FAILURES])
