"""The CPU's features and NUMA layout."""

import re
from pathlib import Path

from .files import read_text

# The kernel hides amx_fp16 from cpuinfo, so it cannot be asked for here.
AMX_FLAGS = frozenset({"amx_tile", "amx_bf16", "amx_int8"})


def flags(root: Path = Path("/")) -> frozenset[str] | None:
    """Return the first processor's flags, or None if cpuinfo does not give them."""
    match = re.search(r"^flags\s*:(.*)$", read_text(root / "proc/cpuinfo") or "", re.MULTILINE)
    return frozenset(match[1].split()) if match else None


def numa_nodes(root: Path = Path("/")) -> dict[int, str]:
    """Return each node's CPU list, such as `0-42,128-170`. Nodes that hold only memory are left out."""
    nodes = {}
    for folder in (root / "sys/devices/system/node").glob("node*"):
        number, cpus = folder.name.removeprefix("node"), read_text(folder / "cpulist")
        if number.isdecimal() and cpus:
            nodes[int(number)] = cpus
    return dict(sorted(nodes.items()))
