import getpass
import hashlib
import json
import tarfile
import urllib.request
from base64 import b64encode
from dataclasses import replace
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import rsa

from lab.github import API_TOKEN, ORGANISATION, REPOSITORY, RUNNER_VERSION, releases
from lab.github.client import Client as StandIn
from lab.github.server import on_loopback
from xpuci.cycle import layout as cycle_layout
from xpuci.cycle import service
from xpuci.errors import XpuciError
from xpuci.github import custody, scope
from xpuci.github.client import Client
from xpuci.github.credential import Credential
from xpuci.github.enrolment import Enrolment
from xpuci.github.runners import Directory
from xpuci.github.scope import Scope
from xpuci.github.session import Session
from xpuci.provision import accounts
from xpuci.runner import folder, install, layout, origin, records, release, steps, upkeep
from xpuci.runner.records import Registration
from xpuci.smoke import measure


@pytest.fixture
def github(tmp_path):
    (tmp_path / "packed/bin").mkdir(parents=True)
    for program in ("Runner.Listener", "Runner.Worker"):
        (tmp_path / "packed/bin" / program).write_text(program)
    with tarfile.open(tmp_path / releases.archive_name(RUNNER_VERSION), "w:gz") as archive:
        archive.add(tmp_path / "packed", ".")
    with on_loopback(tmp_path) as url:
        yield StandIn(url)


@pytest.fixture
def archive(github, tmp_path):
    return tmp_path / releases.archive_name(RUNNER_VERSION)


@pytest.fixture
def sha256(archive):
    return hashlib.sha256(archive.read_bytes()).hexdigest()


@pytest.fixture
def mirror(tmp_path, archive):
    """It holds the stand-in's first release, and no later one."""
    return {"url": f"file://{tmp_path}/{releases.archive_name('{version}')}"}


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def directory(github, pauses):
    def make(token=API_TOKEN, kind="repository", name=REPOSITORY):
        scope = Scope("http", github.url.removeprefix("http://"), kind, name)
        return Directory(Client(scope.api_base, token, proxies={}, sleep=pauses.append), scope)

    return make


@pytest.fixture
def app(github):
    key = rsa.generate_private_key(65537, 2048)
    public = key.public_key().public_bytes(formats.Encoding.PEM, formats.PublicFormat.SubjectPublicKeyInfo)
    private = key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.TraditionalOpenSSL, formats.NoEncryption())
    github.add_app(7, public.decode(), [ORGANISATION, REPOSITORY])
    return Credential(app_id="7", app_key=private.decode())


@pytest.fixture
def host(github, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(scope.Scope, "api_base", f"{github.url}/api/v3")
    monkeypatch.setattr(release, "RELEASES", f"{github.url}/actions/runner/releases")
    for name in ("PARENT", "RECORDS", "ARCHIVES", "UPKEEP", "LOCK"):
        monkeypatch.setattr(layout, name, tmp_path / "host" / name.lower())
    monkeypatch.setattr(cycle_layout, "RECORDS", tmp_path / "host/cycle")
    for name in ("LIVE", "DRAINS", "LOCKS"):
        monkeypatch.setattr(cycle_layout, name, tmp_path / "host" / name.lower())
    monkeypatch.setattr(install, "_seat", lambda name: SimpleNamespace(environment={}))
    made = Host(github)
    monkeypatch.setattr(measure, "BASELINES", tmp_path / "host/baselines")
    monkeypatch.setattr(custody, "SIGN_OFF_SECONDS", 0)
    monkeypatch.setattr(service, "retire", made.stopped_units.append)
    monkeypatch.setattr(accounts, "strip", made.stripped_users.append)
    monkeypatch.setattr(accounts, "strip_unused", lambda: None)
    monkeypatch.setattr(install, "_register", made.register)
    return made


class Host:
    """The controller's and the host's real code in a temporary folder, with one runner named `a`. Nothing listens."""

    def __init__(self, github):
        self.github = github
        self.drains = 0
        self.stopped_units, self.stripped_users = [], []
        self.during_drain = self.after_survey = lambda: None

    @property
    def record(self):
        return records.load("a")

    @property
    def version(self):
        return origin.version_of(self.record)

    def token_only(self, where=REPOSITORY):
        return Credential(registration_token=self.github.registration_token(where))

    def site(self, credential=None, *, name="a", where=REPOSITORY, variables=None, options=None, **settings):
        """Do what site.yml does, and return the enrolment."""
        runner = Registration(name, getpass.getuser(), f"http://github.test/{where}", **settings)
        runner = replace(runner, self_update=runner.self_update and not runner.ephemeral)
        return self._enrol([runner], credential, variables, options)

    def remove(self):
        """Do what remove.yml does with the runners."""
        return self._enrol([])

    def _enrol(self, wanted, credential=None, variables=None, options=None):
        source = release.parse(**{"version": "", "latest_url": self.github.url + releases.LATEST, **(variables or {})})
        enrolment = Enrolment(self._step, Session(credential or Credential(API_TOKEN)), source, [], **(options or {}))
        self.drains = 0
        enrolment.run(wanted)
        return enrolment

    def start(self, failures=0):
        """Do what the supervisor does before each job."""
        upkeep.before_listening("a", {}, failures)

    def age(self, seconds):
        noted = origin.load("a")
        origin.save("a", replace(noted, checked_at=noted.checked_at - seconds))

    def register(self, wanted, token, replacing, _seat):
        """The real runner reaches only port 80, so the lab runs it, and this sends its request."""
        groups = {}
        if wanted.group:
            listed = Client(f"{self.github.url}/api/v3", API_TOKEN).pages(
                f"{scope.parse(wanted.url).api_path}/actions/runner-groups", "runner_groups"
            )
            groups = {group["name"].lower(): group["id"] for group in listed}
        body = {
            "url": wanted.url,
            "name": wanted.name,
            "labels": [{"name": label, "type": "user"} for label in wanted.labels],
            "group_id": groups[wanted.group.lower()] if wanted.group else 1,
            "ephemeral": False,
            "replace": replacing,
        }
        address, headers = (
            f"{self.github.url}/api/v3/actions/runners/register",
            {"Authorization": f"RemoteAuth {token}"},
        )
        try:
            with urllib.request.urlopen(urllib.request.Request(address, json.dumps(body).encode(), headers)) as reply:
                content = json.dumps({"agentId": json.load(reply)["id"]})
        except OSError as error:
            raise XpuciError(f"could not register: {error}") from error
        identity = dict.fromkeys(folder.IDENTITY, b64encode(content.encode()).decode())
        folder.write_identity(wanted.name, identity)
        return identity

    def _step(self, arguments):
        arguments |= {"drain_timeout": 60}
        reply = json.loads(json.dumps(steps.run(json.loads(json.dumps(arguments)), self._drain)))
        if arguments["step"] == "survey":
            action, self.after_survey = self.after_survey, lambda: None
            action()
        return reply

    def _drain(self):
        self.drains += 1
        action, self.during_drain = self.during_drain, lambda: None
        action()
