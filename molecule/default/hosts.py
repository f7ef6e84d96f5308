from lab import machine
from lab.api import HostSpec
from plugins.module_utils.xpuci.hardware import cpu

HAS_AMX = cpu.flags() >= cpu.AMX_FLAGS
WORKSTATION = machine.Machine((machine.igpu("0000:00:02.0"), machine.a770("0000:1b:00.0")))

HOSTS = [
    # Nothing is installed, and its kernel is too old for the card.
    HostSpec(
        "xpu-01", WORKSTATION, {"xpuci_profile": "Mooncake_XPU", "xpuci_allow_reboot": True}, "bare", needs_kernel=True
    ),
    HostSpec(
        "bmg-01",
        machine.server(machine.b580, 4),
        {"xpuci_profile": "sglang-bmg", "runner_user_huggingface_token": "hf_meantForJobs", "runner_user_uid": 1500},
    ),
    HostSpec(
        "gnr-01",
        machine.xeon(),
        {"xpuci_profile": "xeon-gnr", "smoke_require_amx": HAS_AMX, "actions_runner_labels": "nightly, Linux, large"},
    ),
]
