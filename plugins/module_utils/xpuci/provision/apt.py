"""apt and dpkg, run so that they ask nothing, restart nothing and wait only so long for each other."""

import os
import re
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .. import apt_locks, process
from ..errors import XpuciError
from ..ownership import Claim
from ..packages import exact_dependencies, require_installed
from ..spec import source_entries
from . import apt_lists, deb_links, holds
from .package_claims import MARKS

_LONG = 2 * 3600
_DPKG_JOURNAL = Path("/var/lib/dpkg/updates")
_UPDATE_TIMEOUT = 900
_CHANGE = re.compile(r"^(Inst|Remv|Purg) ([^\s:]+)(?::amd64)?(?: \[\S+\])?(?: \((\S+))?", re.MULTILINE)
_LISTED_FILE = re.compile(r"^'.*' (\S+) \d+ SHA256:([0-9a-f]{64})$", re.MULTILINE)
_KEEP_CONFIGURATION = ("-o", "Dpkg::Options::=--force-confdef", "-o", "Dpkg::Options::=--force-confold")
# The solver that is the default from apt 3.1.10 pays no heed to --ignore-hold. The older one is in every release.
_MAY_MOVE_PINNED = ("--allow-downgrades", "--allow-change-held-packages", "--ignore-hold", "-oAPT::Solver=internal")
_INSTALL = ("apt-get", "install", "--yes", "--no-install-recommends", *_MAY_MOVE_PINNED)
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
    # What is wrong with the sources, and is no reason to stop unless a package cannot be had.
    warnings: list[str] = field(default_factory=list)
    # What `update` could not fetch. It matters only if a package is missing afterwards.
    _update_trouble: str | None = None

    def update(self) -> None:
        if self._update_trouble is not None or apt_lists.are_fresh(state := apt_lists.state()):
            return
        outcome = self._run(["apt-get", "update", "-q"], _UPDATE_TIMEOUT, apt_locks.LISTS)
        lines = [line for line in outcome.stderr.splitlines() if line.startswith(("E:", "W:"))]
        if outcome.timed_out:
            lines.append(f"(It did not finish in {_UPDATE_TIMEOUT} s.)")
        self._update_trouble = "\n".join(lines)
        if outcome.ok and not lines:
            apt_lists.note_update(state)

    def forget_update(self) -> None:
        self._update_trouble = None

    def repair(self) -> None:
        """Carry on where a killed dpkg stopped. What it cannot mend is for the next install."""
        if any(entry.name.isdecimal() for entry in _DPKG_JOURNAL.iterdir()):
            self._run(["dpkg", "--force-confdef", "--force-confold", "--configure", "--pending"], _LONG, apt_locks.DPKG)

    def offers(self, names: Iterable[str]) -> dict[str, list[Offer]]:
        """The versions that the sources have of each package, newest first."""
        offers: dict[str, list[Offer]] = {name: [] for name in names}
        if not offers:
            return {}
        for line in self._must(["apt-cache", "madison", *offers], 120).splitlines():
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

    def simulate(
        self, arguments: Sequence[str], prefer: Mapping[str, str], may_move: Collection[str] = ()
    ) -> dict[str, str | None]:
        """Return the version that each affected package would get; None for one that would be removed.

        A change to a package that the admin holds is refused, unless `may_move` has it.
        """
        with tempfile.NamedTemporaryFile("w") as preferences:
            for name, version in prefer.items():
                preferences.write(f"Package: {name}\nPin: version {version}\nPin-Priority: 1001\n\n")
            own = source_entries.APT / "preferences"
            preferences.write(own.read_text() if own.exists() else "")
            preferences.flush()
            changes = self._changes([*arguments, "-o", f"Dir::Etc::Preferences={preferences.name}"])
        holds.refuse_to_change(changes, self.held() - holds.own() - set(may_move))
        return changes

    def simulate_beside_sets(self, arguments: Sequence[str]) -> dict[str, str | None]:
        """For packages outside the proven sets, which may not move what xpuci holds either."""
        changes = self._changes(arguments)
        holds.refuse_to_change(changes, self.held())
        return changes

    def simulate_files(self, files: Sequence[Path], remove: Sequence[str]) -> dict[str, str | None]:
        return self._changes(_from_files(files, remove))

    def removals(self, names: Iterable[str]) -> set[str]:
        """These packages, and all that cannot stay without them."""
        return set(self._changes(_from_files([], list(names))))

    def download(self, versions: Mapping[str, str], folder: Path) -> dict[str, str]:
        """apt checks each file against the repository's signed index. Return that SHA-256 by the file's name."""
        wanted = [f"{name}={version}" for name, version in versions.items()]
        command = ["apt-get", "download", "-q", "-o", "APT::Sandbox::User=root", *wanted]
        # Of two sources with the same version, `apt-cache show` may describe the one that apt does not fetch from.
        listing = self._must([*command, "--print-uris", "-o", "Acquire::ForceHash=SHA256"], 120, folder=folder)
        self._must(command, _LONG, folder=folder)
        return dict(_LISTED_FILE.findall(listing))

    def install_pinned(self, arguments: Sequence[str]) -> None:
        """It may move the packages that xpuci holds, and none that the admin holds and has not given up."""
        if foreign := self.held() - holds.own() - holds.LIFTED.read().keys():
            holds.refuse_to_change(self._changes(arguments), foreign)
        self._must([*_INSTALL, "-q", *_KEEP_CONFIGURATION, *arguments], _LONG, apt_locks.INSTALL)

    def install_files(self, files: Sequence[Path], remove: Sequence[str]) -> None:
        try:
            with deb_links.in_a_cache(files) as cache:
                self.install_pinned([*_from_files(files, remove), "-o", f"Dir::Cache::Archives={cache}"])
        except XpuciError as error:
            # Intel has moved files between packages without saying so. By now the old owner has been replaced.
            if "trying to overwrite" not in str(error):
                raise
            self.finish_files(files, remove)

    def finish_files(self, files: Sequence[Path], remove: Sequence[str]) -> None:
        """apt cannot reinstall a package that is half installed. dpkg can."""
        dpkg = ["dpkg", "--force-confdef", "--force-confold", "--force-hold"]
        if remove:
            self._must(
                [*dpkg, "--force-depends", "--force-remove-reinstreq", "--remove", *remove], _LONG, apt_locks.DPKG
            )
        if files and not self._run([*dpkg, "--install", *map(str, files)], _LONG, apt_locks.DPKG).ok:
            # The first pass has put in place what others depend on or must replace.
            self._must([*dpkg, "--install", *map(str, files)], _LONG, apt_locks.DPKG)

    def mark(self, state: str, names: Sequence[str]) -> None:
        """`hold` takes over no hold of the admin's, and `unhold` releases none."""
        if state == "hold":
            self._hold(set(names))
        elif state == "unhold":
            self._release(set(names))
        else:
            self._apt_mark(state, set(names))

    def held(self) -> set[str]:
        """A package that is not installed can be held too, to keep it off the host. Only a pattern lists those."""
        selections = map(str.split, self._must(["dpkg", "--get-selections", "*"], 120).splitlines())
        return {name.removesuffix(":amd64") for name, selection in selections if selection == "hold"}

    def record_holds(self, names: Collection[str]) -> set[str]:
        """Let installs override other people's holds on these, which the admin has agreed to have replaced."""
        theirs = self.held().intersection(names) - holds.own() if names else set()
        if theirs:
            holds.LIFTED.claim(dict.fromkeys(theirs, Claim("install", before="hold")))
        return theirs

    def lift_holds(self, names: Collection[str]) -> None:
        self._apt_mark("unhold", self.record_holds(names))

    def restore_holds(self, names: Collection[str]) -> None:
        if lifted := set(holds.LIFTED.read()).intersection(names):
            self._apt_mark("hold", lifted)
            holds.LIFTED.release(lifted)

    def record_marks(self, names: Collection[str]) -> None:
        """apt marks as manual each package that it is asked for by name or by file."""
        if names and (automatic := set(self._must(["apt-mark", "showauto"], 120).split()).intersection(names)):
            MARKS.claim(dict.fromkeys(automatic, Claim("manual", before="auto")))

    def restore_marks(self, names: Collection[str]) -> None:
        if marked := set(MARKS.read()).intersection(names):
            self._apt_mark("auto", marked.intersection(require_installed()))
            MARKS.release(marked)

    def not_offered(self, name: str, wanted: str, offered: Sequence[str]) -> XpuciError:
        others = (
            f"It is offered as {', '.join(offered[:8])}. Choose one" if offered else "Check the name and the sources"
        )
        return self.failure(f"apt's sources have no {f'{name} {wanted}'.strip()}. {others}, and run again.")

    def failure(self, message: str) -> XpuciError:
        trouble = f"\nBefore that, `apt-get update` said:\n{self._update_trouble}" if self._update_trouble else ""
        return XpuciError("\n".join([message + trouble, *self.warnings]))

    def _hold(self, names: set[str]) -> None:
        free = names - self.held()
        # First, so that a run that is killed leaves no hold that would pass for the admin's.
        holds.claim(free)
        self._apt_mark("hold", free)

    def _release(self, names: set[str]) -> None:
        if released := names & holds.own():
            self._apt_mark("unhold", released & self.held())
            holds.LEDGER.release(released)

    def _apt_mark(self, state: str, names: set[str]) -> None:
        if names:
            self._must(["apt-mark", state, *sorted(names)], 300, apt_locks.DPKG)

    def _changes(self, arguments: Sequence[str]) -> dict[str, str | None]:
        text = self._must([*_INSTALL, "--simulate", *arguments], 300)
        return {name: version if verb == "Inst" else None for verb, name, version in _CHANGE.findall(text)}

    def _must(
        self, command: Sequence[str], timeout: float, locks: Sequence[Path] = (), folder: Path | None = None
    ) -> str:
        outcome = self._run(command, timeout, locks, folder)
        if not outcome.ok:
            ending = f"did not finish in {timeout:g} s" if outcome.timed_out else "failed"
            raise self.failure(f"`{' '.join(command[:2])}` {ending}. Mend the cause and run again:\n{_gist(outcome)}")
        return outcome.stdout

    def _run(
        self, command: Sequence[str], timeout: float, locks: Sequence[Path], folder: Path | None = None
    ) -> process.Result:
        environment = {
            **os.environ,
            "PATH": process.SYSTEM_PATH,
            "LC_ALL": "C.UTF-8",
            "DEBIAN_FRONTEND": "noninteractive",
            "NEEDRESTART_SUSPEND": "1",
        }
        started = time.monotonic()
        while True:
            apt_locks.wait(locks, started, self.lock_timeout)
            outcome = process.run(command, timeout=timeout, env=environment, cwd=folder)
            # Another program may have been quicker to take the free lock.
            if outcome.ok or outcome.timed_out or apt_locks.holder(locks) is None:
                return outcome


def _from_files(files: Sequence[Path], remove: Sequence[str]) -> list[str]:
    return ["--reinstall", "--fix-broken", *_OFFLINE, *map(str, files), *(f"{name}-" for name in remove)]


def _gist(outcome: process.Result) -> str:
    progress = ("Selecting ", "Preparing ", "Unpacking ", "Setting up ", "Get:", "Reading ", "(Reading ", "Building ")
    lines = [line for line in outcome.tail(2000).splitlines() if not line.startswith(progress)]
    return "\n".join(lines[-20:])
