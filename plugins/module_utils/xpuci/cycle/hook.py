"""The job-started hook, which runs as the runner's user, and the socket by which it asks the supervisor."""

from __future__ import annotations

import contextlib
import json
import os
import socket
from collections.abc import Callable
from pathlib import Path

from .. import paths, process
from ..errors import XpuciError
from ..findings import Report
from ..health.verdict import Verdict
from ..render import table
from ..render.text import one_line
from ..smoke.target import MASK
from ..spec.policy import Policy
from .runner import Runner

# The supervisor may first have to wait for an admin's full smoke run or for a prune.
_PATIENCE_SECONDS = 2 * 3600
_ADMIN_HOOK_SECONDS = 3600
_MAX_REQUEST_BYTES = 4096
# With this variable set, the hook only prints these words, to show that it can be started.
REHEARSAL = "XPUCI_HOOK_REHEARSAL"
REHEARSED = "The hook reaches xpuci."


class HookSocket:
    """The supervisor's end. It answers once, before any of the job's own code has run, and then closes."""

    def __init__(self, name: str, uid: int) -> None:
        self._path = paths.hook_socket(name)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.bind(str(self._path))
        self._path.chmod(0o600)
        os.chown(self._path, uid, -1)
        self._socket.listen(1)

    def __enter__(self) -> HookSocket:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
        self._path.unlink(missing_ok=True)

    def waiting(self) -> list[int]:
        return [descriptor for descriptor in [self._socket.fileno()] if descriptor >= 0]

    def answer(self, admit: Callable[[str | None], Report | None]) -> None:
        connection, _ = self._socket.accept()
        self._socket.close()
        # A job that is cancelled takes its hook with it.
        with connection, contextlib.suppress(ConnectionError, TimeoutError):
            connection.settimeout(30)
            request = connection.makefile("rb").readline(_MAX_REQUEST_BYTES).decode(errors="replace")
            # An empty line means that the policy has no objection. No line at all does not.
            refusal = one_line(request) if request.endswith("\n") else "its hook broke off"
            report = admit(refusal or None)
            connection.sendall(json.dumps(report and report.to_json()).encode())


def admit(runner: Runner) -> None:
    """Raise unless the job may run. The calling script then ends the worker, so that no step runs."""
    refusal = (runner.settings.policy or Policy()).refusal(os.environ, _event())
    report = _ask(runner.name, refusal)
    if refusal:
        raise XpuciError(f"This runner's admission policy refuses the job: {refusal}.")
    if report is None:
        raise XpuciError("The runner could not check its hardware. Run the job again.")
    print(f"Runner {runner.name}, cards: {', '.join(report.cards) or 'none'}")
    print("Versions: " + ", ".join(f"{part} {version}" for part, version in report.versions.items()))
    print(table.render(report, width=160), flush=True)
    if report.facts.get("verdict") == Verdict.UNCHECKED:
        raise XpuciError(
            "The runner could not check its hardware, so no step ran. No card is known to be at fault. "
            "The runner is now offline: run the job again."
        )
    if not report.healthy:
        raise XpuciError(
            "The runner's hardware failed its check, so no step ran. The runner is now offline: run the job again."
        )
    # The driver's numbering may have shifted since the listener started.
    # Only then: this also reaches a `container:` job, whose CDI device numbers the cards from 0.
    if report.affinity_mask not in (None, os.environ.get(MASK)):
        with Path(os.environ["GITHUB_ENV"]).open("a") as exported:
            exported.write(f"{MASK}={report.affinity_mask}\n")


def run_admin_hooks(runner: Runner, variable: str) -> None:
    for path in runner.hooks(variable):
        # As the runner itself would.
        outcome = process.run(["bash", "-e", path] if path.endswith(".sh") else [path], timeout=_ADMIN_HOOK_SECONDS)
        print(outcome.stdout + outcome.stderr, end="", flush=True)
        if not outcome.ok:
            raise XpuciError(
                f"The host's hook {path} {'did not finish in an hour' if outcome.timed_out else 'failed'}."
            )


def _event() -> object:
    try:
        return json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        return None


def _ask(name: str, refusal: str | None) -> Report | None:
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_PATIENCE_SECONDS)
            connection.connect(str(paths.hook_socket(name)))
            connection.sendall(f"{one_line(refusal or '')[:1000]}\n".encode())
            document = json.load(connection.makefile("rb"))
    except (OSError, ValueError):
        return None
    return Report.from_json(document) if document else None
