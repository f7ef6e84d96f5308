"""Which playbook run may change a host."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    controller: str
    pid: int
    # Tells two runs with one process id apart, as on a controller that is a container. Release 0.1.0 had none.
    token: str = ""

    def __str__(self) -> str:
        return f"process {self.pid} on {self.controller}"


@dataclass(frozen=True)
class Lease:
    run: Run
    since: float


@dataclass(frozen=True)
class LeaseAnswer:
    # The lease that stands in the way.
    other: Lease | None
    # As `HostFacts.turn`, just before the lease was taken.
    turn: int | None
