"""The servers that stand in for the vendors and for GitHub. Each has a container and port 80 of its own."""

import shutil
import socket

from . import cache, roots
from .engine import GUEST, MOUNTS
from .github import tarball
from .vendors import sites
from .waiting import wait_for

MIRROR, GITHUB = "mirror", "github"


class Mirror:
    def __init__(self, lab):
        self.url = f"http://{lab.address(MIRROR)}"
        self._lab = lab
        self._hidden = lab.folder / MIRROR / "hidden"

    def hide(self, *patterns):
        """Answer 404 for the paths that match, as a repository does once it has deleted a build."""
        with self._hidden.open("a") as hidden:
            hidden.writelines(f"{pattern}\n" for pattern in patterns)

    def restore(self):
        self._hidden.write_text("")

    def requests(self):
        """Return a line for each request so far: its status and its path."""
        return self._lab.container(MIRROR).logs(stderr=False).decode().splitlines()


def runner_tarball():
    return next(cache.entry("runner", [cache.SOURCES / "github/tarball.py"], tarball.build).glob("*.tar.gz"))


def start_mirror(lab):
    config = lab.folder / MIRROR
    config.mkdir(exist_ok=True)
    (config / "hidden").touch()
    shutil.copy(GUEST / "mirror.py", config)
    folders = {"config": config, **{f"sites/{name}": folder for name, folder in sites.folders().items()}}
    _serve(lab, MIRROR, ["python3", f"{MOUNTS}/config/mirror.py"], folders)


def start_github(lab):
    command = [
        "env",
        "-C",
        f"{MOUNTS}/code",
        "python3",
        "-m",
        "lab.github",
        "--port=80",
        f"--releases={MOUNTS}/releases",
    ]
    _serve(lab, GITHUB, command, {"code/lab": cache.SOURCES, "releases": runner_tarball().parent})


def wait_until_serving(lab, name):
    def accepts():
        with socket.socket() as probe:
            probe.settimeout(5)
            if probe.connect_ex((lab.address(name), 80)) == 0:
                return True
        if lab.container(name).status == "exited":
            raise ConnectionError(f"{name} has ended:\n{lab.container(name).logs(tail=30).decode()}")
        return False

    wait_for(accepts, f"{name} at {lab.address(name)}. The lab needs Docker Engine on this machine, run by root")


def _serve(lab, name, command, folders):
    container = lab.container(name)
    # After a rebuild, the files behind a running server are out of date.
    wanted = {str(folder) for folder in folders.values()}
    if container and not wanted <= {
        mount["Source"] for mount in container.attrs["HostConfig"]["Mounts"] if "Source" in mount
    }:
        container.remove(force=True, v=True)
        container = None
    mounts = {f"{MOUNTS}/{path}": (folder, "ro") for path, folder in folders.items()}
    (container or roots.create(roots.workshop(), command, mounts, **lab.container_options(name))).start()
