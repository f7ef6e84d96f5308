"""The SGLang example's scripts, against a small server that stands in for `sglang.launch_server`."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from xpuci_actions import junit

EXAMPLE = Path(__file__).parents[3] / "examples/sglang"
SCRIPTS = EXAMPLE / "scripts/ci/intel"
SERVER = """
import json, os, sys
from http.server import BaseHTTPRequestHandler, HTTPServer

replies = json.loads(os.environ["REPLIES"])
print("started", *sys.argv[1:-2], flush=True)
if not replies:
    sys.exit(9)

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        queue = replies[self.path]
        status, body = queue.pop(0) if len(queue) > 1 else queue[0]
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())
    do_POST = do_GET

HTTPServer(("127.0.0.1", int(sys.argv[-1])), Handler).serve_forever()
"""
HEALTHY = {
    "/health": [(503, "loading"), (200, "")],
    "/generate": [(200, {"text": "Paris"})],
    "/v1/chat/completions": [(200, {"choices": [{"message": {"content": "Paris"}}]})],
}


@pytest.fixture
def check(job):
    job.stage("sglang/launch_server.py", SERVER)

    def run(suite, replies, *options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        report = job.folder / "serving.xml"
        command = [sys.executable, "-B", SCRIPTS / "check_serving.py", suite, f"--junit={report}", f"--port={port}"]
        environment = {"PYTHONPATH": str(job.folder), "REPLIES": json.dumps(replies)}
        done = subprocess.run([*command, *options], env=environment, capture_output=True, text=True, check=False)
        return done, dict(junit.count([report])) if report.exists() else None

    return run


def test_the_nightly_serves_both_models_in_turn(check):
    done, counts = check(" Nightly", HEALTHY)
    assert (done.returncode, counts) == (0, {"passed": 2})
    assert [line for line in done.stdout.splitlines() if line.startswith("started")] == [
        "started --model-path deepseek-ai/DeepSeek-OCR --device xpu --tp-size 1"
        " --attention-backend triton --mem-fraction-static 0.7",
        "started --model-path meta-llama/Llama-3.2-3B-Instruct --device xpu --tp-size 2",
    ]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        (HEALTHY | {"/generate": [(500, "out of memory")]}, "/generate returned HTTP 500: '\"out of memory"),
        (HEALTHY | {"/v1/chat/completions": [(200, {"choices": []})]}, "/v1/chat/completions returned no text"),
        ({}, "exited with 9 before it was ready"),
    ],
)
def test_a_fault_is_reported_as_what_it_is(check, replies, reason):
    done, counts = check("per_commit", replies)
    assert (done.returncode, counts) == (1, {"failed": 1})
    assert reason in done.stdout


def test_a_server_that_never_gets_ready_times_out(check):
    done, _ = check("per-commit", {"/health": [(503, "")]}, "--start-timeout=0.1")
    assert "not ready in 0.1 s" in done.stdout


def test_an_unknown_suite_is_an_error(check):
    done, counts = check("nighty", HEALTHY)
    assert (done.returncode, counts) == (2, None)
    assert "per-commit" in done.stderr


@pytest.mark.parametrize(("version", "status", "builds"), [("", 0, 1), ("2.13.0", 0, 2), ("2.13; reboot", 2, 0)])
def test_ver_torch_adds_a_layer_to_the_xeon_image(job, version, status, builds):
    job.stage("docker/xeon.Dockerfile")
    command = ["bash", SCRIPTS / "build_xeon_image.sh", "sglang-xeon:7"]
    done = subprocess.run(command, cwd=job.folder, env={**os.environ, "VER_TORCH": version}, check=False)
    assert (done.returncode, len(job.calls("docker", "build"))) == (status, builds)
