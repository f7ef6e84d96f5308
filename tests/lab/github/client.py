"""Tests drive the stand-in through this class, whether it runs in a container or on loopback."""

import json
import time
import urllib.request
from dataclasses import dataclass, field
from datetime import UTC, datetime

from . import API_TOKEN, REPOSITORY, job_message

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Job:
    id: str
    # queued, running or completed.
    state: str
    # succeeded, failed, canceled, or abandoned if its runner went away without a word.
    result: str | None
    runner: str | None
    runner_id: int | None
    started_at: float | None
    finished_at: float | None
    outputs: dict[str, str]
    summary: str
    # What the job printed. The full log also has the text of its scripts.
    log: str
    full_log: str = field(repr=False)


@dataclass(frozen=True)
class Runner:
    id: int
    name: str
    scope: str
    labels: list[str]
    group: str
    status: str
    busy: bool
    ephemeral: bool
    version: str | None
    sessions_opened: int


class Client:
    def __init__(self, url):
        self.url = url.rstrip("/")

    def queue(
        self,
        labels,
        steps=(),
        *,
        env=None,
        repository=REPOSITORY,
        event_name="push",
        event=None,
        workflow_ref=None,
        github=None,
        container=None,
        message=None,
    ):
        """Return the job's id. A step is a script, or a dict as in a workflow; `message` is laid over the raw job."""
        built = job_message.build(
            steps,
            repository=repository,
            event_name=event_name,
            event=event or {},
            workflow_ref=workflow_ref,
            github=github or {},
            env=env,
            container=container,
            overlay=message or {},
        )
        self._call("queue", repository=repository, labels=list(labels), message=built)
        return built["jobId"]

    def run(self, labels, steps=(), *, timeout=300, **options):
        return self.wait(self.queue(labels, steps, **options), timeout=timeout)

    def cancel(self, job_id):
        self._call("cancel", job_id=job_id)

    def job(self, job_id):
        return Job(**self._call("jobs", job_id=job_id)[0])

    def jobs(self):
        return [Job(**job) for job in self._call("jobs")]

    def wait(self, job_id, state="completed", timeout=300):
        return _wait(lambda: self.job(job_id), lambda job: job.state in (state, "completed"), state, timeout)

    def wait_for_log(self, job_id, text, timeout=300):
        job = _wait(lambda: self.job(job_id), lambda job: text in job.log or job.result, repr(text), timeout)
        assert text in job.log, f"The job ended without printing {text!r}: {job}"
        return job

    def runners(self):
        return [Runner(**runner) for runner in self._call("runners")]

    def runner(self, name):
        return next((runner for runner in self.runners() if runner.name == name), None)

    def wait_for_runner(self, name, status="online", timeout=300):
        return _wait(lambda: self.runner(name), lambda found: found and found.status == status, status, timeout)

    def add_runners(self, scope, names, labels=(), *, busy=False, ephemeral=False):
        """Add records of runners that are somebody else's."""
        self._call("add_runners", scope=scope, names=list(names), labels=list(labels), busy=busy, ephemeral=ephemeral)

    def delete_runner(self, name):
        self._call("delete_runner", name=name)

    def die_in_job(self, name):
        """Leave the runner as a crash during a job does: busy, so that it cannot be deleted."""
        self._call("die_in_job", name=name)

    def listen_elsewhere(self, name, seconds=3600):
        """Show the runner as online for this long, as if a listener on some other machine had its session."""
        self._call("listen_elsewhere", name=name, seconds=seconds)

    def delete_mid_listing(self, name):
        """Delete the runner after the next page of runners, which shifts the later pages."""
        self._call("delete_mid_listing", name=name)

    def pass_time(self, seconds):
        """Tokens expire after an hour. An absent runner loses its job after 6 hours, and its record after 14 days."""
        self._call("pass_time", seconds=seconds)

    def set_labels(self, name, labels):
        self._call("set_labels", name=name, labels=list(labels))

    def offer_update(self, name, version="2.325.0", *, broken=False):
        """Make the runner update itself to the one real build, under a new name. A broken one cannot be downloaded."""
        self._call("offer_update", name=name, version=version, broken=broken)

    def add_group(self, scope, name, *, allows_public_repositories=False):
        self._call("add_group", scope=scope, name=name, allows_public_repositories=allows_public_repositories)

    def join_enterprise(self, organisation):
        """Before it has runners: group 1 becomes the enterprise's, and its own default group gets another id."""
        self._call("join_enterprise", organisation=organisation)

    def add_app(self, app_id, public_key, scopes):
        self._call("add_app", app_id=app_id, public_key=public_key, scopes=list(scopes))

    def add_release(self, version, published_at=None):
        """The highest version is the one that GitHub offers. Each has a hash of its own."""
        self._call("add_release", version=version, published_at=(published_at or datetime.now(UTC)).isoformat())

    def set_download_fields(self, **fields):
        """Change what runners/downloads says of each archive. None leaves a field out."""
        self._call("set_download_fields", fields=fields)

    def announce_deprecation(self, version, at):
        self._call("announce_deprecation", version=version, at=at and at.isoformat())

    def set_public(self, repository=REPOSITORY, public=True):
        self._call("set_public", repository=repository, public=public)

    def rename_repository(self, old, new):
        self._call("rename_repository", old=old, new=new)

    def registration_token(self, scope=REPOSITORY):
        return self._call("registration_token", scope=scope)

    def secrets(self):
        """Every token that could manage or register a runner."""
        return [API_TOKEN, *self._call("secrets")]

    def outage(self, active=True, status=503):
        self._call("outage", active=active, status=status)

    def hold_session(self, name, held=True):
        """Refuse the runner a new session, as GitHub does while it believes that an old one lives."""
        self._call("hold_session", name=name, held=held)

    def hold_handovers(self, held=True):
        """Count a job as running once a listener asks for it, but keep the answer back until this is lifted."""
        self._call("hold_handovers", held=held)

    def retire_version(self, version):
        """Let listeners of this version connect, and then turn them away. None ends that."""
        self._call("retire_version", version=version)

    def fail_next(self, status, message="Server Error", *, headers=None, matching="", times=1):
        """Give this reply to the next REST calls whose `METHOD /path` contains `matching`."""
        reply = {"status": status, "message": message, "headers": headers or {}, "matching": matching}
        for _ in range(times):
            self._call("fail_next", reply=reply)

    def limit_rate(self, remaining, seconds):
        self._call("limit_rate", remaining=remaining, seconds=seconds)

    def calls(self, reset=False):
        """The REST calls that tools have made, as `METHOD /path`. The runner's own are left out."""
        return self._call("calls", reset=reset)

    def _call(self, control, /, **arguments):
        with _DIRECT.open(f"{self.url}/_lab/{control}", json.dumps(arguments).encode(), timeout=60) as reply:
            return json.load(reply)["value"]


def _wait(read, is_reached, goal, timeout):
    deadline = time.monotonic() + timeout
    while not is_reached(found := read()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {timeout} s for {goal}, and last saw {found}")
        time.sleep(0.25)
    return found
