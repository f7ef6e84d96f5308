"""What the code for any order may need."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..cycle import quiet
from ..spec.orders import Terms


@dataclass(frozen=True)
class Context:
    terms: Terms
    check_mode: bool

    def quiesce(self, reason: str) -> Callable[[], None]:
        """To be called between finding a difference and making the change. It waits for the running jobs."""
        return partial(quiet.quiesce, reason, self.terms.drain_timeout)
