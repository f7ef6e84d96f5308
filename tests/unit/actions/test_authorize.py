import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

REVIEWED, PUSHED = "a" * 40, "b" * 40
PERMISSION, PULL = "/repos/acme/widgets/collaborators/labeller/permission", "/repos/acme/widgets/pulls/5"


@pytest.fixture
def api(job):
    replies = {PERMISSION: {"permission": "write"}, PULL: {"head": {"sha": REVIEWED}}}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            known = self.path in replies and self.headers["Authorization"] == "Bearer job-token"
            self.send_response(200 if known else 404)
            self.end_headers()
            self.wfile.write(json.dumps(replies.get(self.path)).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        job.set(GITHUB_API_URL=f"http://127.0.0.1:{server.server_port}", GITHUB_TOKEN="job-token", no_proxy="*")
        yield replies
        server.shutdown()


def authorize(job, event_name="pull_request_target", action="labeled", label="run-xpu-ci"):
    request = {"number": 5, "head": {"sha": REVIEWED}, "user": {"login": "author"}}
    event = {"action": action, "label": {"name": label}, "sender": {"login": "labeller"}, "pull_request": request}
    job.set(GITHUB_EVENT_NAME=event_name, GITHUB_EVENT_PATH=job.stage("event.json", json.dumps(event)))
    return job.run("authorize", label="run-xpu-ci")


@pytest.mark.parametrize("permission", ["write", "admin"])
def test_a_maintainers_label_clears_the_labelled_commit(job, api, permission):
    api[PERMISSION] = {"permission": permission}
    assert authorize(job, label="Run-XPU-CI").outputs == {"commit": REVIEWED}


@pytest.mark.parametrize("permission", ["read", "none"])
def test_a_label_from_a_non_maintainer_is_refused(job, api, permission):
    api[PERMISSION] = {"permission": permission}
    assert authorize(job).refused(f"labeller set run-xpu-ci with {permission} permission")


def test_a_push_between_the_label_and_the_run_is_refused(job, api):
    api[PULL] = {"head": {"sha": PUSHED}}
    assert authorize(job).refused(f"moved from {REVIEWED} to {PUSHED}")


def test_a_push_to_a_pull_request_that_still_has_the_label_is_refused(job, api):
    assert authorize(job, action="synchronize").refused("a later push needs it set again")


@pytest.mark.parametrize("event_name", ["pull_request", "workflow_dispatch"])
def test_other_events_are_refused(job, api, event_name):
    assert authorize(job, event_name=event_name).refused("`pull_request_target`")


def test_another_label_is_refused(job, api):
    assert authorize(job, label="run-ci").refused("'run-ci', not 'run-xpu-ci'")


@pytest.mark.parametrize("path", [PERMISSION, PULL])
def test_no_answer_from_github_is_a_refusal(job, api, path):
    del api[path]
    step = authorize(job)
    assert step.refused("404")
    assert "job-token" not in step.log
