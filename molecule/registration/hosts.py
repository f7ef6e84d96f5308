from lab import machine
from lab.api import HostSpec

HOSTS = [HostSpec("xpu-01", machine.server(machine.b580, 2), {"xpuci_profile": "mooncake-xpu"})]
