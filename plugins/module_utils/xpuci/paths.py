"""Where xpuci keeps things on a host. Everything here belongs to root, and no job can write to it."""

from pathlib import Path

TOOL = Path("/usr/local/bin/xpuci")

CONFIG_DIR = Path("/etc/xpuci")
HOST_CONFIG = CONFIG_DIR / "host.json"
# Only root may read it: a runner's environment may hold a proxy's password.
ENVIRONMENTS = CONFIG_DIR / "environments.json"
# The names in smoke_images, which are never pruned.
KEPT_IMAGES = CONFIG_DIR / "kept-images.json"
# Points at the pinned /opt/intel/oneapi/compiler/<version>, so that a rollback only has to move a link.
COMPILER_LINK = CONFIG_DIR / "compiler"

STATE_DIR = Path("/var/lib/xpuci")
CACHE_DIR = Path("/var/cache/xpuci")
RUNTIME_DIR = Path("/run/xpuci")
