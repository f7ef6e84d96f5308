"""Serves each model of a suite in turn, and checks that /generate and chat completions both return text."""

import argparse
import contextlib
import http.client
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import suites

PROMPT = "The capital of France is"
REQUEST_SECONDS = 600
# A hard kill of a process that holds a GPU queue can reset the card.
STOP_SECONDS = 60


class ServingError(Exception):
    pass


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    suites.add_argument(parser)
    parser.add_argument("--junit", type=Path, required=True, help="the report to write")
    parser.add_argument("--port", type=int, default=30000)
    parser.add_argument("--start-timeout", type=float, default=3600, help="seconds for a model to load")
    arguments = parser.parse_args()

    report = ElementTree.Element("testsuite", name=arguments.suite)
    for model in suites.SUITES[arguments.suite]:
        case = ElementTree.SubElement(report, "testcase", classname="serving", name=model.path)
        try:
            with serving(model, arguments.port) as server:
                wait_until_ready(server, arguments.port, arguments.start_timeout)
                check_answers(model, arguments.port)
        except ServingError as error:
            ElementTree.SubElement(case, "failure", message=str(error))
            print(f"FAILED {model.path}: {error}", flush=True)
    ElementTree.ElementTree(report).write(arguments.junit, encoding="utf-8")
    return 0 if report.find("testcase/failure") is None else 1


@contextlib.contextmanager
def serving(model: suites.Model, port: int) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "sglang.launch_server", *model.server_options(), "--port", str(port)]
    server = subprocess.Popen(command, start_new_session=True)
    try:
        yield server
    finally:
        # The workers hold the cards, so the next model waits for the whole group.
        deadline = time.monotonic() + STOP_SECONDS
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
            while time.monotonic() < deadline:
                server.poll()
                os.killpg(server.pid, 0)
                time.sleep(0.05)
            os.killpg(server.pid, signal.SIGKILL)


def wait_until_ready(server: subprocess.Popen[bytes], port: int, seconds: float) -> None:
    deadline, pause = time.monotonic() + seconds, 0.05
    while server.poll() is None:
        try:
            request(port, "/health", timeout=60)
            return
        except ServingError as error:
            if time.monotonic() > deadline:
                raise ServingError(f"The server was not ready in {seconds:g} s. Last: {error}") from error
        time.sleep(pause := min(2 * pause, 5))
    raise ServingError(f"The server exited with {server.returncode} before it was ready. Its output is above.")


def check_answers(model: suites.Model, port: int) -> None:
    sampling = {"temperature": 0, "max_new_tokens": 32}
    expect_text(port, "/generate", {"text": PROMPT, "sampling_params": sampling}, "text")
    chat = {"model": model.path, "messages": [{"role": "user", "content": PROMPT}], "temperature": 0, "max_tokens": 32}
    expect_text(port, "/v1/chat/completions", chat, "choices", 0, "message", "content")


def expect_text(port: int, path: str, body: dict[str, Any], *keys: str | int) -> None:
    reply = request(port, path, body)
    try:
        value = json.loads(reply)
        for key in keys:
            value = value[key]
    except (ValueError, LookupError, TypeError):
        value = None
    if not (isinstance(value, str) and value.strip()):
        raise ServingError(f"{path} returned no text: {reply[:500]!r}")
    print(f"{path} returned {value!r}", flush=True)


def request(port: int, path: str, body: dict[str, Any] | None = None, timeout: float = REQUEST_SECONDS) -> str:
    # Unlike urllib, http.client ignores a proxy in the runner's environment.
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)) as connection:
        try:
            if body is None:
                connection.request("GET", path)
            else:
                connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            reply = response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise ServingError(f"{path} gave no answer: {error!r}") from error
    if response.status != http.client.OK:
        raise ServingError(f"{path} returned HTTP {response.status}: {reply[:500]!r}")
    return reply


if __name__ == "__main__":
    # Stop the server on the way out when the container is stopped.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    sys.exit(main())
