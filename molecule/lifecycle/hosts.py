from lab import machine
from lab.api import HostSpec

VARIABLES = {
    "xpuci_profile": "mooncake-xpu",
    "actions_runner_instances": [
        {"name": "one", "cards": "1B:00.0", "labels": "one"},
        {"name": "two", "cards": 2, "labels": "two", "numa_node": 0},
    ],
    "job_cycle_idle_check_seconds": 15,
    "job_cycle_stop_grace_seconds": 5,
}
HOSTS = [HostSpec("bmg-01", machine.server(machine.b580, 3), VARIABLES)]
