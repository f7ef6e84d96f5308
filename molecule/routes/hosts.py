from lab import machine
from lab.api import HostSpec

HOSTS = [HostSpec("arc-01", machine.server(), {"xpuci_profile": "mooncake-xpu", "level_zero_route": "distro"})]
