import yaml

from lab import machine
from lab.api import HostSpec
from lab.cache import CHECKOUT

# Other labs switch these two off.
_DEFAULTS = yaml.safe_load((CHECKOUT / "roles/job_cycle/defaults/main.yml").read_text())
THRESHOLDS = {name: _DEFAULTS[name] for name in ("job_cycle_prune_above_percent", "job_cycle_min_free_gib")}
VARIABLES = {"xpuci_profile": "sglang-bmg", "runner_user_huggingface_token": "hf_meantForJobs", **THRESHOLDS}
HOSTS = [HostSpec("bmg-01", machine.server(machine.b580, 4), VARIABLES)]
