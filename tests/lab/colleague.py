"""Puts a host to use before xpuci comes: a colleague's driver, GPU program, data, Docker settings and images."""

from . import images, snapshot
from .vendors import catalogue, signing, sites

USER = "colleague"
DRIVER_VERSION = f"{catalogue.NEW.name}-1~24.04~ppa1"
SOURCE = "/etc/apt/sources.list.d/intel-graphics.list"
DAEMON_FILE = "/etc/docker/daemon.json"
DOCKER_DISK = "/srv/docker"
PROXY_PASSWORD = "n0t-for-logs"
PROGRAM = "training"

_DAEMON_SETTINGS = f"""{{
    "data-root":    "{DOCKER_DISK}",
    "live-restore": false,
    "proxies":      {{"https-proxy": "http://{USER}:{PROXY_PASSWORD}@127.0.0.1:9"}}
}}
"""
# It ends as soon as its groups no longer open the card or its data.
_LOOP = "while : 3<>/dev/dri/renderD128 && cat /srv/data/weights >/dev/null; do sleep 1; done 4<>/dev/dri/renderD128"


def move_in(lab, host):
    _install_driver(lab, host)
    host.run(f"""
        set -e
        useradd --create-home --groups render,docker {USER}
        install -d --group render --mode 750 /srv/data
        echo weights | install --group render --mode 640 /dev/stdin /srv/data/weights
        systemd-run --unit {PROGRAM} --uid {USER} bash -c '{_LOOP}'
    """)
    _use_docker(host)


def belongings(host):
    return snapshot.take(host, PROGRAM)


def crowd_disk(host):
    """Leave Docker's disk nine tenths full."""
    host.run(f"mount -o remount,size=$(($(df --output=used {DOCKER_DISK} | tail -1) * 10 / 9))k {DOCKER_DISK}")


def enlarge_disk(host):
    host.run(f"mount -o remount,size=40g {DOCKER_DISK}")


def _install_driver(lab, host):
    key = "/etc/apt/keyrings/intel-graphics.asc"
    host.write(key, signing.public_key("ppa"))
    host.write(SOURCE, f"deb [signed-by={key}] {lab.mirror.url}/ppa/{sites.PPA_ROOT} {catalogue.CODENAME} main\n")
    host.run("""
        set -e
        apt-get update
        apt-get install --yes --no-install-recommends libze-intel-gpu1 libze1 intel-opencl-icd
        apt-mark hold libze-intel-gpu1
    """)


def _use_docker(host):
    host.write(DAEMON_FILE, _DAEMON_SETTINGS, 0o600)
    host.run(f"set -e; mkdir {DOCKER_DISK}; mount -t tmpfs -o size=1g tmpfs {DOCKER_DISK}; systemctl restart docker")
    base = images.WITHOUT_DRIVER
    host.load_image(base)
    host.run(
        f"""
        set -e
        build() {{ printf 'FROM {base}\\nRUN echo %s >/result\\n' "$2" | docker build --quiet --tag "$1" -; }}
        # The second build leaves the first with no name.
        build thesis:draft first; build thesis:draft second
        docker run --detach --name database --volume rows:/rows {base} sleep infinity
        docker run --name finished --volume rows:/rows {base} dd if=/dev/zero of=/rows/all bs=1M count=300
        """,
        user=USER,
    )
