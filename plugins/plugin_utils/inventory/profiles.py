"""What each kind of host has and gets. A profile only supplies defaults."""

from dataclasses import dataclass, replace

from .variables import Variables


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


def choose(variables: Variables) -> Profile:
    """Return the host's profile with the admin's overrides. A role that is used alone needs none."""
    profile = PROFILES[variables["xpuci_profile"]] if variables["xpuci_profile"] else Profile(None)
    return replace(profile, **{key: variables[name] for key, name in _OVERRIDES.items() if variables[name] is not None})
