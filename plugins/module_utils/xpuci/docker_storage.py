"""Where Docker keeps its data. Only the engine knows: a flag, a file or containerd's own settings may move it."""

import re
from pathlib import Path

from . import docker_api, process
from .errors import CannotTellError

CONTAINERD_ROOT = Path("/var/lib/containerd")
# Engines before 27 do not say which containerd they use.
_CONTAINERD_SOCKET = "/run/containerd/containerd.sock"
_CONTAINERD_STORE = ["driver-type", "io.containerd.snapshotter.v1"]
_ANSWER_SECONDS = 60


def folders() -> list[Path]:
    """Docker's data root and, if containerd holds the images as it does from Docker 29 on, its folders too."""
    info = docker_api.get("/info")
    try:
        found = [Path(info["DockerRootDir"])]
        if _CONTAINERD_STORE in (info.get("DriverStatus") or ()):
            address = (info.get("Containerd") or {}).get("Address") or _CONTAINERD_SOCKET
            found += _containerd_folders(address, info["Driver"])
    except (KeyError, TypeError) as error:
        raise CannotTellError(f"Docker does not say where it keeps its data: {error!r}.") from error
    return found


def _containerd_folders(address: str, snapshotter: str) -> list[Path]:
    """The packed layers and the unpacked ones. Only root may ask, so anyone else gets containerd's default."""
    argv = ["ctr", "--address", address, "plugins", "list", "--detailed", "id==content", f"id=={snapshotter}"]
    listing = process.run(argv, timeout=_ANSWER_SECONDS, env={"PATH": process.SYSTEM_PATH}).stdout
    return [Path(root) for root in re.findall(r"^\s+root\s+(/.*?)\s*$", listing, re.MULTILINE)] or [CONTAINERD_ROOT]
