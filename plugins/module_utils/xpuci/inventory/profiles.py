"""What each kind of host has and gets. A profile only supplies defaults."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import UsageError
from .spelling import suggestion


@dataclass(frozen=True)
class Profile:
    name: str | None
    labels: tuple[str, ...] = ()
    # The least number of cards. 0 means no GPU stack, and None that the hardware decides.
    gpus: int | None = None
    gpu_family: str = "any"
    amx: bool = False
    packages: tuple[str, ...] = ()
    huggingface: bool = False
    # The id for a render group that xpuci has to create. 0 lets the host choose.
    render_gid: int = 0


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("mooncake-xpu", ("intel", "xpu", "mooncake-xpu"), gpus=1, packages=("git", "gh")),
        Profile(
            "sglang-bmg",
            ("intel", "xpu", "sglang-bmg"),
            gpus=4,
            gpu_family="battlemage",
            packages=("git",),
            huggingface=True,
            # SGLang's containers get this number, and also the id that render really has.
            render_gid=992,
        ),
        Profile(
            "xeon-gnr", ("intel", "cpu", "xeon-gnr"), gpus=0, amx=True, packages=("git", "numactl"), huggingface=True
        ),
    )
    if profile.name
}

_OVERRIDES = {
    "gpus": "preflight_gpu_count",
    "gpu_family": "preflight_gpu_family",
    "amx": "smoke_require_amx",
    "huggingface": "runner_user_huggingface",
}


def choose(variables: Mapping[str, Any]) -> Profile:
    """Return the host's profile with the admin's overrides. A role that is used alone needs none."""
    typed = str(variables["xpuci_profile"] or "").strip()
    profile = _find(typed) if typed else Profile(None)
    return replace(profile, **{key: variables[name] for key, name in _OVERRIDES.items() if variables[name] is not None})


def _find(typed: str) -> Profile:
    name = re.sub(r"[\s_-]+", "-", typed.lower())
    if name in PROFILES:
        return PROFILES[name]
    nearest = suggestion(name, PROFILES)
    raise UsageError(
        f"xpuci_profile is {typed[:100]!r}, which is no profile.{nearest} There are: {', '.join(PROFILES)}."
    )
