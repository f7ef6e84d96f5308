"""What a container needs in order to use cards: as flags for `docker run`, and as a CDI spec."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .pci import Card
from .variables import NUMBERING_VARIABLES

DRI = Path("/dev/dri")
CDI_KIND = "xpuci.io/gpu"
# What SGLang's containers have. Docker's own 64 MiB is too little for oneCCL.
_SHARED_MEMORY = "8g"


def docker_flags(mask: str | None, environment: Mapping[str, str], dri: Path = DRI) -> list[str]:
    """Groups go by number, because an image may lack the name or give it another id."""
    flags = [f"--device={dri}"]
    if (dri / "by-path").is_dir():
        flags.append(f"--volume={dri}/by-path:{dri}/by-path:ro")
    flags += [f"--group-add={gid}" for gid in _groups([*dri.glob("card*"), *dri.glob("renderD*")])]
    if mask:
        flags.append(f"--env=ZE_AFFINITY_MASK={mask}")
        # The mask holds only under the numbering of the `environment` it was made in. A bare name unsets the image's.
        for name in NUMBERING_VARIABLES:
            flags.append(f"--env={name}={environment[name]}" if name in environment else f"--env={name}")
    return [*flags, f"--shm-size={_SHARED_MEMORY}"]


def cpu_flags(numa_node: int | None, nodes: dict[int, str]) -> list[str]:
    """Docker starts containers outside the runner's unit, so they need its NUMA node again."""
    return [f"--cpuset-cpus={nodes[numa_node]}", f"--cpuset-mems={numa_node}"] if numa_node in nodes else []


def by_path_links(cards: Sequence[Card]) -> dict[str, str]:
    return {
        f"pci-{card.address}-{kind}": f"../{node}"
        for card in cards
        for kind, node in (("card", card.card_node), ("render", card.render_node))
        if node
    }


def cdi_spec(runner: str, cards: Sequence[Card], by_path: Path, dri: Path = DRI) -> dict[str, object]:
    """The container gets these cards' nodes and no others, so it needs no mask. `by_path` links to just those."""
    nodes = [dri / Path(target).name for target in by_path_links(cards).values()]
    edits = {
        "deviceNodes": [{"path": str(node)} for node in nodes],
        "mounts": [{"hostPath": str(by_path), "containerPath": f"{dri}/by-path", "options": ["bind", "ro"]}],
        "additionalGids": _groups(nodes),
    }
    return {"cdiVersion": "0.7.0", "kind": CDI_KIND, "devices": [{"name": runner, "containerEdits": edits}]}


def _groups(nodes: Sequence[Path]) -> list[int]:
    return sorted({node.stat().st_gid for node in nodes} - {0})
