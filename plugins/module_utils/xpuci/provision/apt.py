"""apt and dpkg, run so that they ask nothing, restart nothing and wait only so long for each other."""

import os
import re
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import process
from ..errors import XpuciError
from ..packages import exact_dependencies

_LONG = 2 * 3600
_LOCKED = re.compile(r"Could not get lock|Unable to (acquire|lock)|lock was locked by another process")
_CHANGE = re.compile(r"^(Inst|Remv|Purg) ([^\s:]+)(?::amd64)?(?: \[\S+\])?(?: \((\S+))?", re.MULTILINE)
_KEEP_CONFIGURATION = ("-o", "Dpkg::Options::=--force-confdef", "-o", "Dpkg::Options::=--force-confold")
_MAY_MOVE_PINNED = ("--allow-downgrades", "--allow-change-held-packages", "--ignore-hold")
# With no sources, apt can only use the files that it is given.
_OFFLINE = tuple(
    word
    for setting in (
        "Etc::SourceList=/dev/null",
        "Etc::SourceParts=/dev/null",
        "Cache::pkgcache=",
        "Cache::srcpkgcache=",
    )
    for word in ("-o", f"Dir::{setting}")
)


@dataclass(frozen=True)
class Offer:
    version: str
    origin: str


@dataclass
class Apt:
    lock_timeout: float = 600
    # What `update` could not fetch. It matters only if a package is missing afterwards.
    _update_trouble: str | None = None

    def update(self) -> None:
        if self._update_trouble is None:
            lines = self._run(["apt-get", "update", "-q"], 900).stderr.splitlines()
            self._update_trouble = "\n".join(line for line in lines if line.startswith(("E:", "W:")))

    def forget_update(self) -> None:
        self._update_trouble = None

    def repair(self) -> None:
        """Carry on where a killed dpkg stopped. What it cannot mend is for the next install."""
        if any(entry.name.isdecimal() for entry in Path("/var/lib/dpkg/updates").iterdir()):
            self._run(["dpkg", "--force-confdef", "--force-confold", "--configure", "--pending"], _LONG)

    def offers(self, names: Iterable[str]) -> dict[str, list[Offer]]:
        """The versions that the sources have of each package, newest first."""
        offers: dict[str, list[Offer]] = {name: [] for name in names}
        for line in self._must(["apt-cache", "madison", *offers], 120).splitlines() if offers else ():
            fields = [field.strip() for field in line.split("|")]
            if len(fields) == 3 and fields[0] in offers and fields[2].endswith("Packages"):
                offers[fields[0]].append(Offer(fields[1], fields[2]))
        return offers

    def names(self, prefix: str) -> list[str]:
        return self._must(["apt-cache", "pkgnames", prefix], 120).split()

    def dependencies(self, versions: Mapping[str, str]) -> dict[str, str]:
        """Each one's Depends field."""
        wanted = [f"{name}={version}" for name, version in versions.items()]
        stanzas = self._must(["apt-cache", "show", *wanted], 120).split("\n\n") if wanted else []
        fields = [dict(re.findall(r"^(Package|Depends): (.*)", stanza, re.MULTILINE)) for stanza in stanzas]
        return {found["Package"]: found.get("Depends", "") for found in fields if found}

    def exact_dependencies(self, versions: Mapping[str, str]) -> dict[str, str]:
        """What these versions need in one version only, and what that needs in turn."""
        needed: dict[str, str] = {}
        while versions:
            found = exact_dependencies(", ".join(self.dependencies(versions).values()))
            versions = {name: version for name, version in found.items() if name not in needed}
            needed |= versions
        return needed

    def simulate(self, arguments: Sequence[str], prefer: Mapping[str, str]) -> dict[str, str | None]:
        """Return the version that each affected package would get; None for one that would be removed."""
        with tempfile.NamedTemporaryFile("w") as preferences:
            for name, version in prefer.items():
                preferences.write(f"Package: {name}\nPin: version {version}\nPin-Priority: 1001\n\n")
            own = Path("/etc/apt/preferences")
            preferences.write(own.read_text() if own.exists() else "")
            preferences.flush()
            options = ["--simulate", "--no-install-recommends", "-o", f"Dir::Etc::Preferences={preferences.name}"]
            text = self._must(["apt-get", "install", "--yes", *options, *_MAY_MOVE_PINNED, *arguments], 300)
        return {name: version if verb == "Inst" else None for verb, name, version in _CHANGE.findall(text)}

    def download(self, versions: Mapping[str, str], folder: Path) -> None:
        """apt checks each file against the repository's signed index."""
        wanted = [f"{name}={version}" for name, version in versions.items()]
        self._must(["apt-get", "download", "-q", "-o", "APT::Sandbox::User=root", *wanted], _LONG, folder)

    def install(self, arguments: Sequence[str], *options: str) -> None:
        command = ["apt-get", "install", "--yes", "-q", "--no-install-recommends", *_KEEP_CONFIGURATION]
        self._must([*command, *options, *arguments], _LONG)

    def install_pinned(self, arguments: Sequence[str]) -> None:
        self.install(arguments, *_MAY_MOVE_PINNED)

    def install_files(self, files: Sequence[Path], remove: Sequence[str]) -> None:
        arguments = [*map(str, files), *(f"{name}-" for name in remove)]
        try:
            self.install(arguments, "--reinstall", "--fix-broken", *_MAY_MOVE_PINNED, *_OFFLINE)
        except XpuciError as error:
            # Intel has moved files between packages without saying so. By now the old owner has been replaced.
            if "trying to overwrite" not in str(error):
                raise
            self.finish_files(files, remove)

    def finish_files(self, files: Sequence[Path], remove: Sequence[str]) -> None:
        """apt cannot reinstall a package that is half installed. dpkg can."""
        dpkg = ["dpkg", "--force-confdef", "--force-confold", "--force-hold"]
        if remove:
            self._must([*dpkg, "--force-depends", "--force-remove-reinstreq", "--remove", *remove], _LONG)
        if files and not self._run([*dpkg, "--install", *map(str, files)], _LONG).ok:
            # The first pass has put in place what others depend on or must replace.
            self._must([*dpkg, "--install", *map(str, files)], _LONG)

    def mark(self, state: str, names: Sequence[str]) -> None:
        if names:
            self._must(["apt-mark", state, *names], 300)

    def not_offered(self, name: str, wanted: str, offered: Sequence[str]) -> XpuciError:
        others = (
            f"It is offered as {', '.join(offered[:8])}. Choose one" if offered else "Check the name and the sources"
        )
        return self.failure(f"apt's sources have no {f'{name} {wanted}'.strip()}. {others}, and run again.")

    def failure(self, message: str) -> XpuciError:
        trouble = f"\nBefore that, `apt-get update` said:\n{self._update_trouble}" if self._update_trouble else ""
        return XpuciError(message + trouble)

    def _must(self, command: Sequence[str], timeout: float, folder: Path | None = None) -> str:
        outcome = self._run(command, timeout, folder)
        if not outcome.ok:
            ending = f"did not finish in {timeout:g} s" if outcome.timed_out else "failed"
            raise self.failure(f"`{' '.join(command[:2])}` {ending}. Mend the cause and run again:\n{_gist(outcome)}")
        return outcome.stdout

    def _run(self, command: Sequence[str], timeout: float, folder: Path | None = None) -> process.Outcome:
        environment = {
            **os.environ,
            "PATH": process.SYSTEM_PATH,
            "LC_ALL": "C.UTF-8",
            "DEBIAN_FRONTEND": "noninteractive",
            "NEEDRESTART_SUSPEND": "1",
        }
        deadline = time.monotonic() + self.lock_timeout
        while True:
            outcome = process.run(command, timeout=timeout, env=environment, cwd=folder)
            if outcome.ok or not _LOCKED.search(outcome.stderr):
                return outcome
            if time.monotonic() >= deadline:
                raise XpuciError(
                    f"Another program has held apt's lock for {self.lock_timeout:g} s. Let it finish, or raise "
                    f"xpuci_apt_lock_timeout, and run again:\n{outcome.tail(4)}"
                )
            time.sleep(2)


def _gist(outcome: process.Outcome) -> str:
    progress = ("Selecting ", "Preparing ", "Unpacking ", "Setting up ", "Get:", "Reading ", "(Reading ", "Building ")
    lines = [line for line in outcome.tail(2000).splitlines() if not line.startswith(progress)]
    return "\n".join(lines[-20:])


def fits(version: str, wanted: str) -> bool:
    """Whether `version` is `wanted` or one of its kind: 5:29.7.2-1~noble fits 29.7, and 29.70 does not."""
    return not wanted or any(
        re.match(re.escape(wanted) + r"(?![0-9])", form) for form in (version, version.partition(":")[2])
    )
