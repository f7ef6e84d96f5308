"""`xpuci cycle`: what the unit and the runner's hooks call."""

import argparse
import os

from ..cycle import hook
from ..cycle.runner import COMPLETED_HOOK, STARTED_HOOK, Runner
from ..errors import Exit, UsageError, XpuciError
from ..render.text import one_line
from ..spec.config import NAME_VARIABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("step", choices=("run", "started", "completed"))
    parser.add_argument("runner", nargs="?", default=os.environ.get(NAME_VARIABLE, ""))


def run(arguments: argparse.Namespace) -> int:
    if arguments.step == "run":
        if os.geteuid() != 0 or "NOTIFY_SOCKET" not in os.environ:
            raise UsageError("Only a runner's unit runs this. Use `systemctl start xpuci-runner@NAME`.")
        # The hooks do without this code, and start sooner for it.
        from ..cycle.supervisor import Supervisor

        Supervisor(arguments.runner).run()
        return Exit.HEALTHY
    try:
        runner = Runner.load(arguments.runner)
        if arguments.step == "started" and hook.REHEARSAL in os.environ:
            print(hook.REHEARSED)
            return Exit.HEALTHY
        if arguments.step == "started":
            hook.admit(runner)
        hook.run_admin_hooks(runner, STARTED_HOOK if arguments.step == "started" else COMPLETED_HOOK)
    except XpuciError as error:
        print(f"::error::{one_line(str(error)).replace('%', '%25')}")
        return error.exit_status
    return Exit.HEALTHY
