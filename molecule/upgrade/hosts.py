from lab import machine
from lab.api import HostSpec

VARIABLES = {"xpuci_profile": "mooncake-xpu", "smoke_kernel_timeout": 20}
HOSTS = [HostSpec(f"xpu-0{number}", machine.server(), VARIABLES) for number in (1, 2, 3)]
