from lab import machine
from lab.api import HostSpec

HOSTS = [HostSpec("xpu-01", machine.server(), {"xpuci_profile": "mooncake-xpu"})]
