"""What tests can do to the stand-in. client.py is the other end, and says what each call means."""

import time

from . import job_logs, releases
from .web import Reply, Routes, error
from .world import POLL_GAP_SECONDS, Job

routes = Routes("/_lab/")


@routes("POST", r"(\w+)")
def call(request, name):
    return Reply(200, {"value": getattr(_Controls(request), name)(**request.json)})


class _Controls:
    def __init__(self, request):
        self.world, self.origin = request.world, request.origin

    def queue(self, repository, labels, message):
        self.world.jobs[message["jobId"]] = Job(message["jobId"], repository, labels, message)

    def cancel(self, job_id):
        job = self.world.jobs[job_id]
        if job.state == "queued":
            job.finish("canceled")
        elif job.state == "running":
            job.runner.inbox.append(("JobCancellation", {"jobId": job_id, "timeout": "00:05:00"}))

    def jobs(self, job_id=None):
        return [_describe(job) for job in ([self.world.jobs[job_id]] if job_id else self.world.jobs.values())]

    def runners(self):
        plain = ("id", "name", "scope", "labels", "status", "ephemeral", "version", "sessions_opened")
        return [
            {
                **{name: getattr(runner, name) for name in plain},
                "busy": runner.job is not None,
                "group": self.world.group_of(runner)["name"],
            }
            for runner in self.world.runners.values()
        ]

    def add_runners(self, scope, names, labels, busy, ephemeral):
        for name in names:
            runner = self.world.add_runner(scope.lower(), name, ["self-hosted", "Linux", "X64"], labels)
            runner.job = Job("", scope, [], {}, state="running", runner=runner) if busy else None
            runner.ephemeral, runner.group_id = ephemeral, self.world.default_group(runner.scope)["id"]

    def die_in_job(self, name):
        runner = self._runner(name)
        runner.job = Job("", runner.scope, [], {}, state="running", runner=runner)

    def listen_elsewhere(self, name, seconds):
        runner = self._runner(name)
        runner.session, runner.last_seen = "elsewhere", time.time() + seconds - POLL_GAP_SECONDS

    def delete_mid_listing(self, name):
        self.world.leaving_mid_listing.append(self._runner(name))

    def pass_time(self, seconds):
        self.world.pass_time(seconds)

    def delete_runner(self, name):
        self.world.remove_runner(self._runner(name))

    def set_labels(self, name, labels):
        self._runner(name).custom_labels = labels

    def offer_update(self, name, version, broken):
        update = {
            "target_version": version,
            "download_url": f"{self.origin}/nowhere" if broken else releases.download_url(self.origin, version),
            "sha256_checksum": releases.sha256(self.world, version),
            "os": "linux",
        }
        self._runner(name).inbox.append(("RunnerRefresh", update))

    def add_group(self, scope, name, allows_public_repositories):
        group = {"id": next(self.world.ids), "name": name, "allows_public_repositories": allows_public_repositories}
        self.world.groups_of(scope.lower()).append(group | {"default": False, "inherited": False})

    def join_enterprise(self, organisation):
        groups = self.world.groups_of(organisation.lower())
        own = groups[0] | {"id": next(self.world.ids)}
        groups[:1] = [groups[0] | {"inherited": True}, own]

    def add_app(self, app_id, public_key, scopes):
        self.world.apps[str(app_id)] = {"public_key": public_key, "scopes": [scope.lower() for scope in scopes]}

    def add_release(self, version, published_at):
        self.world.published[version] = published_at

    def set_download_fields(self, fields):
        self.world.download_fields = fields

    def announce_deprecation(self, version, at):
        self.world.deprecated[version] = at

    def set_public(self, repository, public):
        _include(self.world.public_repositories, repository.lower(), public)

    def rename_repository(self, old, new):
        self.world.moved_repositories[old] = new
        for runner in self.world.runners_of(old):
            runner.scope = new

    def registration_token(self, scope):
        return self.world.issue("registration", scope.lower(), "A")

    def secrets(self):
        return [token for token, (kind, _) in self.world.tokens.items() if kind in ("registration", "installation")]

    def outage(self, active, status):
        self.world.outage = status if active else None

    def hold_session(self, name, held):
        _include(self.world.held_sessions, name, held)

    def hold_handovers(self, held):
        self.world.handovers_held = held

    def retire_version(self, version):
        self.world.retired_version = version

    def fail_next(self, reply):
        self.world.scripted_replies.append(reply)

    def limit_rate(self, remaining, seconds):
        self.world.rate_remaining, self.world.rate_reset = remaining, time.time() + seconds

    def calls(self, reset):
        calls = list(self.world.calls)
        if reset:
            self.world.calls.clear()
        return calls

    def _runner(self, name):
        for runner in self.world.runners.values():
            if runner.name == name:
                return runner
        raise error(404, f"No runner is named {name}.")


def _include(members, member, included):
    (members.add if included else members.discard)(member)


def _describe(job):
    log = job_logs.full_log(job)
    return {
        **{name: getattr(job, name) for name in ("id", "state", "result", "outputs")},
        "started_at": job.started_at,
        "finished_at": job.finished_at,
        "runner": job.runner and job.runner.name,
        "runner_id": job.runner and job.runner.id,
        "log": job_logs.without_scripts(log),
        "full_log": log,
        "summary": job.uploads.get("StepSummary", ""),
    }
