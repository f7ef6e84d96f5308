"""Chooses, on the controller, the release that each of a host's runners gets. It downloads nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from ...module_utils.xpuci.errors import XpuciError
from ...module_utils.xpuci.github import releases
from ...module_utils.xpuci.github.client import GitHubError
from ...module_utils.xpuci.spec import release
from ...module_utils.xpuci.spec.registration import Local, Registration, Repair
from ...module_utils.xpuci.spec.release import Release, Source
from .session import Session


@dataclass(frozen=True)
class Choice:
    # What the runner must be given, since it lacks its programs.
    needed: Release | None = None
    # What it gets instead, if the host can download it.
    newer: Release | None = None

    @property
    def release(self) -> Release | None:
        """None leaves the programs as they are."""
        return self.newer or self.needed


@dataclass
class Chooser:
    source: Source
    session: Session
    warn: Callable[[str], None]
    # By URL, the SHA-256 of the release that its own server offers. A mirror's word on the newest may be stale.
    accepted: dict[str, str] = field(default_factory=dict)
    _offers: dict[str, Release | None] = field(default_factory=dict)

    def choose(self, runner: Registration, local: Local, *, registers: bool) -> Choice:
        lacks_programs = Repair.PROGRAMS in local.repairs
        if pinned := self.source.pinned:
            return Choice(pinned if lacks_programs else None)
        if lacks_programs and not local.is_cached:
            return Choice(self.source.locate(self._offer(runner.url) or self._built_in()))
        # GitHub refuses to register an old version, and a runner that it has dropped has not updated itself.
        should_ask = registers or self._should_ask(runner, lacks_programs)
        cached = self.source.release(local.version, local.sha256) if lacks_programs else None
        return Choice(cached, self._newer(runner, local) if should_ask else None)

    def _should_ask(self, runner: Registration, lacks_programs: bool) -> bool:
        """A rerun with no credential does not depend on GitHub. The supervisor keeps such a runner up to date."""
        credential = self.session.credential
        if lacks_programs:
            return credential.reaches_api or bool(credential.registration_token)
        # A runner fetches its own updates from GitHub, which a host with a mirror may not reach.
        return credential.reaches_api and (not runner.self_update or bool(self.source.mirror))

    def _newer(self, runner: Registration, local: Local) -> Release | None:
        offered = self._offer(runner.url)
        version = local.version if Repair.PROGRAMS in local.repairs else local.updated_to or local.version
        if offered is None or offered.sha256 == local.sha256 or not release.is_newer(offered.version, version):
            return None
        try:
            return self.source.locate(offered)
        except XpuciError as error:
            self.warn(not_installed(offered, str(error)))
            return None

    def _offer(self, url: str) -> Release | None:
        if url not in self._offers:
            directory = self.session.directory(url) if self.session.credential.reaches_api else None
            try:
                if offered := directory and releases.offered_by(directory):
                    self.accepted[url] = offered.sha256
                # The anonymous limit can take an hour to lift, and a firewall never does.
                self._offers[url] = offered or releases.newest(None, self.source.latest_url, attempts=2)
            except GitHubError as error:
                self.warn(f"GitHub did not say which runner is the newest. {error}")
                self._offers[url] = None
        return self._offers[url]

    def _built_in(self) -> Release:
        version = release.NEWEST_KNOWN
        self.warn(
            f"Runner {version} is installed, the newest that this xpuci knows. If GitHub refuses it, set "
            "actions_runner_version and actions_runner_sha256, or give an API token."
        )
        return self.source.release(version, release.KNOWN_SHA256[version])


def not_installed(newer: Release, reason: str) -> str:
    return f"Runner {newer.version} is out, and was not installed. {reason}"
