"""Values in a runner's environment under which it would listen while every job fails.

No message quotes a value, because any of them may hold a password.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence

from .runners import INSTANCES, RunnerSettings

# Linux starts no program with a variable of 128 KiB, or with 2 MiB of variables and arguments together. What is left
# of each is for xpuci, the runner and the job.
MAX_VARIABLE_BYTES = 128_000
MAX_TOTAL_BYTES = 1_000_000
HOOKS = ("ACTIONS_RUNNER_HOOK_JOB_STARTED", "ACTIONS_RUNNER_HOOK_JOB_COMPLETED")
# The runner and the compilers write there.
FOLDERS = ("HOME", "TMPDIR")
# With it, the hook before each job would admit nothing and check nothing.
_RESERVED = "XPUCI_HOOK_REHEARSAL"
# Each variable also takes an equals sign, an end mark and a pointer.
_OVERHEAD_BYTES = 10

_HOLDS_PATHS = re.compile(
    r".*(PATH|DIR|DIRS|DIRECTORY|HOME|ROOT|_CACHE|_FILE|_BUNDLE|_CERTS|_PRELOAD)|SHELL|TE?MP|ACTIONS_RUNNER_HOOK_.*"
)
_EXPANSION = re.compile(r"\$[A-Za-z_{(]|(^|:)~")
_EXPANDED_BY_THE_LOADER = re.compile(r"\$(\{(ORIGIN|LIB|PLATFORM)\}|(ORIGIN|LIB|PLATFORM)\b)")


def problems(
    runners: Sequence[RunnerSettings], in_front: Sequence[str], common: Mapping[str, str] | None = None
) -> list[str]:
    """`in_front` has the folders of job_cycle_path. `common` is actions_runner_environment, if it is known."""
    found = []
    for runner in runners:
        for name, value in runner.environment.items():
            if complaint := _complaint(name, value, in_front):
                variable = _variable(runner, {name: value}, common)
                found.append(f"{name} in the runner's environment{variable} {complaint}")
        if (total := _total_bytes(runner.environment)) > MAX_TOTAL_BYTES:
            found.append(
                f"The runner's environment{_variable(runner, runner.environment, common)} has {total:,} bytes in all, "
                f"and the limit is {MAX_TOTAL_BYTES:,}: Linux starts no program with much more. Put the large values "
                "in files, and give their paths."
            )
    return list(dict.fromkeys(found))


def _variable(runner: RunnerSettings, entries: Mapping[str, str], common: Mapping[str, str] | None) -> str:
    if common is None:
        return ""
    return " (actions_runner_environment)" if entries.items() <= common.items() else f" ({runner.name} in {INSTANCES})"


def _complaint(name: str, value: str, in_front: Sequence[str]) -> str | None:
    if (size := len(f"{name}={value}".encode())) > MAX_VARIABLE_BYTES:
        return (
            f"has {size:,} bytes, and the limit for one variable is {MAX_VARIABLE_BYTES:,}: Linux starts no program "
            "with much more. Put the value in a file, and give its path."
        )
    if name == _RESERVED:
        return "is xpuci's own, and would turn off the check before each job. Remove it."
    if _awaits_a_shell(name, value):
        fix = "List the extra folders in job_cycle_path instead." if name == "PATH" else "Write the value out in full."
        return f"has a `$NAME` or a `~`, which nothing expands: jobs would get those very characters. {fix}"
    if name == "PATH" and value and not _finds_system_programs([*in_front, *value.split(":")]):
        return (
            "lacks /usr/bin, so no job would find bash. It replaces the whole PATH. List the extra folders in "
            "job_cycle_path instead."
        )
    if name in (*FOLDERS, *HOOKS) and (value or name == "HOME") and not value.startswith("/"):
        return "is not an absolute path. Give one, or leave the variable out."
    return None


def _awaits_a_shell(name: str, value: str) -> bool:
    """Elsewhere a `$` or a `~` may well be meant, as in a password."""
    if name == "HF_HOME":
        # Hugging Face's libraries expand that themselves.
        value = value.removeprefix("~/")
    if name.startswith("LD_"):
        value = _EXPANDED_BY_THE_LOADER.sub("", value)
    if _HOLDS_PATHS.fullmatch(name.upper()) and _EXPANSION.search(value):
        return True
    extends_itself = re.search(rf"\$\{{?{re.escape(name)}\b", value)
    return bool(extends_itself) or value.startswith(("$HOME/", "${HOME}/"))


def _finds_system_programs(folders: Sequence[str]) -> bool:
    """On every supported system /bin is a link to /usr/bin."""
    return any(posixpath.normpath(folder) in ("/usr/bin", "/bin") for folder in folders)


def _total_bytes(environment: Mapping[str, str]) -> int:
    return sum(len(f"{name}{value}".encode()) + _OVERHEAD_BYTES for name, value in environment.items())
