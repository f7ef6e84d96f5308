"""Runs an action by name and turns a refusal into an error annotation."""

from collections.abc import Callable

from plugins.module_utils.xpuci.errors import Exit, XpuciError

from . import authorize, build, gate, hardware, release, setup, teardown, workflow
from .inputs import Inputs

ACTIONS: dict[str, Callable[[Inputs], None]] = {
    "authorize": authorize.run,
    "build": build.run,
    "gate": gate.run,
    "release-check": release.run,
    "setup": setup.run,
    "teardown": teardown.run,
    "test": hardware.run,
}


def main(name: str) -> int:
    try:
        ACTIONS[name](Inputs.from_environment())
    except XpuciError as error:
        workflow.annotate("error", str(error))
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    return Exit.HEALTHY
