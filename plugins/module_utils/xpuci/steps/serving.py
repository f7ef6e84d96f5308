"""From an order as the controller wrote it to the task's result. The module and `xpuci order` both end up here."""

import json
import os
from dataclasses import asdict

from .. import fence, shapes
from ..errors import XpuciError
from ..spec import orders
from ..spec.own_sources import without_logins
from . import dispatch
from .context import Context


def serve(order_name: str, request: str, check_mode: bool) -> dict[str, object]:
    fields, of_the_run = json.loads(request)
    order: orders.Order = shapes.build(getattr(orders, order_name), fields)
    terms = shapes.build(orders.Terms, of_the_run)
    os.environ.update(terms.environment)
    try:
        answer = dispatch.carry_out(order, Context(terms, check_mode))
    except (XpuciError, OSError, fence.ReplacedError) as error:
        message = str(error)
        # The longest first, since one secret may be a part of another.
        for secret in sorted(filter(None, order.secrets()), key=len, reverse=True):
            message = message.replace(secret, "********")
        return {"failed": True, "msg": without_logins(message)}
    return {"answer": json.dumps(asdict(answer))}
