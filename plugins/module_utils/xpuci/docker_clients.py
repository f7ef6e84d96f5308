"""Other people's commands that Docker is working on. A build or a pull has no container, and ends with the engine."""

from . import processes

_PROGRAMS = ("docker", "docker-buildx", "docker-compose")
_LENGTHY = ("build", "bake", "pull", "push", "load", "save", "import", "export", "commit", "cp", "run", "create", "up")
_RUNNER_UNIT = "/xpuci-runner@"


def at_work() -> tuple[str, ...]:
    """Only the verb is named, because an argument may be a password. A program that uses the socket is not seen."""
    found = []
    for pid in processes.everyone():
        program = processes.status(pid, "Name")
        if program in _PROGRAMS and _RUNNER_UNIT not in processes.control_group(pid):
            verbs = [word for word in arguments_of(pid) if word in _LENGTHY]
            found += [f"{program} {verb} (pid {pid})" for verb in verbs[:1]]
    return tuple(found)


def arguments_of(pid: int) -> tuple[str, ...]:
    """A process that has gone has none."""
    try:
        return tuple((processes.PROC / str(pid) / "cmdline").read_bytes().decode(errors="replace").split("\0")[1:-1])
    except (FileNotFoundError, ProcessLookupError):
        return ()
