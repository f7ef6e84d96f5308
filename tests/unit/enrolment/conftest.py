import getpass
import json
import urllib.request
from base64 import b64encode
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest

from lab import planning
from lab.github import API_TOKEN, REPOSITORY, releases
from lab.github.fixtures import app, archive, directory, github, mirror, pauses, sha256  # noqa: F401
from plugins.module_utils.xpuci import paths, shapes
from plugins.module_utils.xpuci.cycle import quiet, service
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.github import scope
from plugins.module_utils.xpuci.github.client import Client
from plugins.module_utils.xpuci.github.credential import Credential
from plugins.module_utils.xpuci.provision import accounts
from plugins.module_utils.xpuci.provision.runners import install
from plugins.module_utils.xpuci.runner import folder, origin, records, upkeep
from plugins.module_utils.xpuci.smoke import measure
from plugins.module_utils.xpuci.spec import orders, release
from plugins.module_utils.xpuci.spec.registration import Registration, WantedRunners
from plugins.module_utils.xpuci.steps import dispatch
from plugins.module_utils.xpuci.steps.context import Context
from plugins.plugin_utils.enrolment import changes, custody
from plugins.plugin_utils.enrolment.enrolment import Enrolment
from plugins.plugin_utils.enrolment.session import Session


@pytest.fixture
def host(github, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(scope.Scope, "api_base", f"{github.url}/api/v3")
    monkeypatch.setattr(release, "RELEASES", f"{github.url}/actions/runner/releases")
    for name in ("RUNNER_FOLDERS", "REGISTRATIONS", "RUNNER_ARCHIVES", "RUNNER_UPKEEP", "RUNNER_ARCHIVES_LOCK"):
        monkeypatch.setattr(paths, name, tmp_path / "host" / name.lower())
    monkeypatch.setattr(paths, "CYCLE_RECORDS", tmp_path / "host/cycle")
    for name in ("LIVE_RUNNERS", "DRAINS", "LOCKS"):
        monkeypatch.setattr(paths, name, tmp_path / "host" / name.lower())
    monkeypatch.setattr(install, "_seat", lambda name: SimpleNamespace(environment={}))
    made = Host(github)
    monkeypatch.setattr(measure, "BASELINES", tmp_path / "host/baselines")
    monkeypatch.setattr(custody, "SIGN_OFF_SECONDS", 0)
    monkeypatch.setattr(quiet, "quiesce", made.drain)
    monkeypatch.setattr(service, "retire", made.stopped_units.append)
    monkeypatch.setattr(accounts, "strip", made.stripped_users.append)
    monkeypatch.setattr(accounts, "strip_unused", lambda: None)
    monkeypatch.setattr(install, "_register", made.register)
    return made


class Host:
    """The controller's and the host's real code in a temporary folder, with one runner named `a`. Nothing listens."""

    def __init__(self, stand_in):
        self.github = stand_in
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
        """Do what site.yml does. With the option `only_decide`, return the plan instead."""
        runner = Registration(name, getpass.getuser(), f"http://github.test/{where}", **settings)
        runner = replace(runner, self_update=runner.self_update and not runner.ephemeral)
        return self._enrol([runner], credential, variables, options)

    def remove(self):
        """Do what remove.yml does with the runners."""
        return self._enrol([])

    def _enrol(self, wanted, credential=None, variables=None, options=None):
        source = planning.release_source(
            **{"version": "", "latest_url": self.github.url + releases.LATEST, **(variables or {})}
        )
        options = options or {}
        session = Session(credential or Credential(API_TOKEN))
        enrolment = Enrolment(self, session, WantedRunners(wanted, source), options.get("may_replace", False))
        self.drains = 0
        decision = enrolment.decide()
        planned = changes.of(decision)
        if options.get("only_decide"):
            return SimpleNamespace(changes=[it.text for it in planned], warnings=decision.warnings)
        enrolment.carry_out(decision)
        assert not self.drains or any(it.waits_for_jobs for it in planned), "the plan must own up to a drain"
        return SimpleNamespace(changes=[it.text for it in enrolment.done.changes], warnings=enrolment.done.warnings)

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

    def ask(self, order, reply):
        return through_json(reply, self.answer(through_json(type(order), order)))

    def answer(self, order):
        reply = dispatch.carry_out(order, Context(orders.Terms(60, 60), check_mode=False)).reply
        if isinstance(order, orders.SurveyRunners):
            action, self.after_survey = self.after_survey, lambda: None
            action()
        return reply

    def drain(self, *_):
        self.drains += 1
        action, self.during_drain = self.during_drain, lambda: None
        action()


def through_json(kind, value):
    return shapes.build(kind, json.loads(json.dumps(asdict(value))))
