"""This machine's real apt and dpkg, pointed at a root and repositories in a temporary folder."""

import shutil
import subprocess
from pathlib import Path

from plugins.module_utils.xpuci import apt_locks, packages
from plugins.module_utils.xpuci.provision import apt
from plugins.module_utils.xpuci.spec import source_entries, stack_records
from plugins.module_utils.xpuci.upgrade import deb_cache, integrity, unpackaged

from .vendors import repository

_FOLDERS = (
    "etc/apt/apt.conf.d etc/apt/preferences.d etc/apt/sources.list.d var/lib/dpkg/info var/lib/dpkg/updates "
    "var/lib/apt var/cache/apt/archives/partial var/log/apt"
)


class AptRoot:
    def __init__(self, root):
        self.root = root
        for folder in _FOLDERS.split():
            (root / folder).mkdir(parents=True)
        (root / "var/lib/dpkg/status").touch()
        (root / "apt.conf").write_text(
            f'Dir "{root}/"; Dir::State::status "{root}/var/lib/dpkg/status";\n'
            'APT::Architecture "amd64"; APT::Sandbox::User "root"; DPkg::Use-Pty "false";\n'
        )
        (root / ".dpkg.cfg").write_text(f"root={root}\nlog=/dev/null\nforce-not-root\nforce-unsafe-io\n")

    @property
    def environment(self):
        paths = {"APT_CONFIG": "apt.conf", "HOME": "", "DPKG_ROOT": "", "DPKG_ADMINDIR": "var/lib/dpkg"}
        return {name: str(self.root / path) for name, path in paths.items()}

    def stand_in(self, monkeypatch):
        """Make xpuci take this root for the host."""
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)
        for module, name, path in (
            (packages, "DPKG_STATUS", "var/lib/dpkg/status"),
            (apt, "_DPKG_JOURNAL", "var/lib/dpkg/updates"),
            (integrity, "_INFO", "var/lib/dpkg/info"),
            (source_entries, "APT", "etc/apt"),
            (deb_cache, "APT_ARCHIVES", "var/cache/apt/archives"),
            (deb_cache, "FOLDER", "deb-cache"),
            (unpackaged, "ROOT", ""),
        ):
            monkeypatch.setattr(module, name, self.root / path)
        for name, path in vars(stack_records).copy().items():
            if isinstance(path, Path):
                monkeypatch.setattr(stack_records, name, self.root / "records" / name)
        for name in ("LISTS", "DPKG", "INSTALL"):
            monkeypatch.setattr(apt_locks, name, [self.root / it.relative_to("/") for it in getattr(apt_locks, name)])
        assert self.versions() == {}, "dpkg must not see the machine that runs the tests."
        return self

    def url(self, name):
        return f"file://{self.root}/{name}"

    def publish(self, name, *offered, suite="lab"):
        """Make or replace the repository `name`, and return the file of the source that the host has for it."""
        shutil.rmtree(self.root / name, ignore_errors=True)
        debs = [package.write(self.root / name / "pool") for package in offered]
        repository.write_suite(self.root / name, suite, {"main": debs}, name)
        source = self.root / f"etc/apt/sources.list.d/{Path(name).name}.list"
        if not source.exists():
            source.write_text(f"deb [trusted=yes] {self.url(name)} {suite} main\n")
        return source

    def run(self, script):
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", **self.environment}
        done = subprocess.run(
            ["sh", "-ec", script], env=environment, capture_output=True, text=True, timeout=120, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, names):
        self.run(f"apt-get update; apt-get install --yes --allow-downgrades --allow-change-held-packages {names}")
        self.run("apt-get clean")

    def versions(self):
        listing = self.run("dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Version}\\n'")
        return {name: version for state, name, version in map(str.split, listing.splitlines()) if state == "installed"}

    def holds(self):
        return self.run("apt-mark showhold").split()

    def snapshot(self):
        """All that an admin would notice of packages and sources."""
        files = {path.name: path.read_bytes() for path in (self.root / "etc/apt").rglob("*") if path.is_file()}
        automatic = self.run("apt-mark showauto").split()
        return {"versions": self.versions(), "holds": self.holds(), "automatic": automatic, "files": files}
