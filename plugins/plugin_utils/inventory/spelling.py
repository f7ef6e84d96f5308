"""Finds variables that were meant for xpuci, and that Ansible would ignore in silence."""

import difflib
import functools
import re
from collections.abc import Callable, Collection, Iterable

_NEAR_MISS = 0.9
_MAX_LENGTH_DIFFERENCE = 2
_SIMILAR = 0.8
# Nobody else is likely to use the first. Other roles do use the second.
_OWN_PREFIXES = ("xpuci_", "actions_runner_", "job_cycle_", "runner_user_")
_SHARED_PREFIXES = ("level_zero_", "intel_gpu_", "oneapi_", "preflight_", "smoke_")
_OTHER_RUNNER_PREFIX = re.compile("^((github_actions|github|gha|gh|action)_)?runner_")
# What other tools call it.
_OUR_NAME_FOR = {
    "hf_token": "runner_user_huggingface_token",
    "hugging_face_token": "runner_user_huggingface_token",
    "github_token": "actions_runner_api_token",
    "github_pat": "actions_runner_api_token",
    "gh_token": "actions_runner_api_token",
    "github_app_id": "actions_runner_app_id",
    "github_app_private_key": "actions_runner_app_private_key",
    "github_url": "actions_runner_url",
    "runner_token": "actions_runner_registration_token",
    "runner_extra_labels": "actions_runner_labels",
    "runner_user": "runner_user_name",
}


def problems(names: Iterable[str], known: Collection[str]) -> list[str]:
    """Only a near miss stops the play. Any other name may be another role's."""
    ours = tuple(known)
    return [
        f"{name} is not a variable of xpuci. Did you mean {near}?"
        for name in _unknown(names, known)
        if (near := _near_miss(name, ours))
    ]


def meant(names: Iterable[str], known: Collection[str]) -> set[str]:
    """Our variables that `problems` reports as misspelt."""
    ours = tuple(known)
    return {_near_miss(name, ours) for name in _unknown(names, known)} - {""}


def warnings(names: Iterable[str], known: Collection[str], is_set: Callable[[str], bool]) -> list[str]:
    """Whoever has set our variable too, perhaps to "{{ hf_token }}", needs no hint."""
    ours, found = tuple(known), []
    for name in _unknown(names, known):
        if _near_miss(name, ours):
            continue
        our_name = _our_name(_folded(name), ours)
        if our_name and not is_set(our_name):
            found.append(f"{name} is not a variable of xpuci, and is ignored. Did you mean {our_name}?")
        elif not our_name and _folded(name).startswith(_OWN_PREFIXES):
            found.append(f"{name} is not a variable of xpuci, and is ignored. docs/variables.md lists them.")
    return found


def nearest(word: str, known: Collection[str]) -> list[str]:
    """One at most."""
    return difflib.get_close_matches(word[:100], known, 1, 0.5)


def suggestion(word: str, known: Collection[str]) -> str:
    return "".join(f" Did you mean {match}?" for match in nearest(word, known))


def _unknown(names: Iterable[str], known: Collection[str]) -> list[str]:
    texts = map(str, names)
    return sorted(name for name in texts if name not in known and not name.startswith(("ansible_", "_")))


def _folded(name: str) -> str:
    return name.lower().replace("-", "_")


# The hosts of a fleet have much the same names.
@functools.cache
def _near_miss(name: str, known: tuple[str, ...]) -> str:
    similar_length = [other for other in known if abs(len(other) - len(name)) <= _MAX_LENGTH_DIFFERENCE]
    return "".join(difflib.get_close_matches(_folded(name), similar_length, 1, _NEAR_MISS))


@functools.cache
def _our_name(name: str, known: tuple[str, ...]) -> str:
    if name in _OUR_NAME_FOR:
        return _OUR_NAME_FOR[name]
    spellings = [_OTHER_RUNNER_PREFIX.sub("actions_runner_", name), name.removeprefix("xpuci_")]
    # A single word, such as `version`, could be anybody's.
    if "_" in name:
        spellings += [prefix + name for prefix in (*_OWN_PREFIXES, *_SHARED_PREFIXES)]
    if exact := [spelling for spelling in spellings if spelling in known]:
        return exact[0]
    if name.startswith((*_OWN_PREFIXES, *_SHARED_PREFIXES)):
        return "".join(difflib.get_close_matches(name, known, 1, _SIMILAR))
    return ""
