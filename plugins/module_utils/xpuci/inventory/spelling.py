"""Finds misspelt variables, which Ansible would ignore in silence."""

import difflib
from collections.abc import Collection, Iterable

# Nobody else uses these. Other roles do use `docker_`, `smoke_` and the like, so there only a near miss counts.
_OUR_PREFIXES = ("xpuci_", "actions_runner_", "job_cycle_", "level_zero_", "intel_gpu_", "runner_user_", "oneapi_")
_NEAR_MISS = 0.9
_MAX_LENGTH_DIFFERENCE = 2


def problems(names: Iterable[str], known: Collection[str]) -> list[str]:
    found = []
    for name in sorted(names):
        if name in known or name.startswith(("ansible_", "_")):
            continue
        folded = name.lower().replace("-", "_")
        similar_length = [other for other in known if abs(len(other) - len(name)) <= _MAX_LENGTH_DIFFERENCE]
        if near := difflib.get_close_matches(folded, similar_length, 1, _NEAR_MISS):
            found.append(f"{name} is not a variable of xpuci. Did you mean {near[0]}?")
        elif folded.startswith(_OUR_PREFIXES):
            found.append(f"{name} is not a variable of xpuci.{suggestion(folded, known)} docs/variables.md lists them.")
    return found


def suggestion(word: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(word[:100], known, 1, 0.5))
