"""Debian's Docker under the names that Docker's own repository uses."""

from pathlib import Path

from .. import debian
from . import deb, repository, signing
from .deb import Package

ROOT = "linux/debian"
KEY_PATH = f"{ROOT}/gpg"


def mirror():
    def build(out):
        debs = [package.write(out / ROOT / "pool/stable") for package in _packages()]
        repository.write_suite(out / ROOT, debian.SUITE, {"stable": debs}, "Docker")

    return signing.signed_entry("docker", [Path(__file__), debian.package("docker.io").name], build, KEY_PATH)


def _packages():
    release = deb.fields(debian.package("docker.io"))["Version"].split("+")[0]
    version = f"5:{release}-1~debian.13~{debian.SUITE}"
    yield _renamed("docker-ce", version, "containerd.io, docker-ce-cli, iptables, tini, libsystemd0", "docker.io")
    yield _renamed("docker-ce-cli", version, "libc6", "docker-cli")
    yield _renamed("containerd.io", "1.7.24-1", "libseccomp2", "containerd", "runc")
    for plugin in ("buildx", "compose"):
        yield Package(f"docker-{plugin}-plugin", "0.1.0-1")


def _renamed(name, version, depends, *originals):
    sources = tuple(debian.package(original) for original in originals)
    control = deb.read_files(sources[0], "control")
    scripts = {script: text for script, text in control.items() if script in ("conffiles", "postinst", "prerm")}
    return Package(name, version, {}, {"Depends": depends, "Conflicts": ", ".join(originals)}, scripts, sources)
