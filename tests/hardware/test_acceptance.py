"""`scripts/test hardware HOST`, for a host that site.yml has set up. It stops no job, and spares a busy card."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("XPUCI_REPORTS", "reports/hardware"))


def on_host(script):
    command = ["ssh", *shlex.split(os.environ["XPUCI_HOST"]), f"sudo -n sh -c {shlex.quote(script)}"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=3600, check=False)
    assert done.stdout, f"The host must allow ssh, and sudo with no password:\n{done.stderr.decode()}"
    return done.stdout


def report(command):
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / f"{command.split()[0]}.json").write_bytes(text := on_host(f"xpuci {command} --json"))
    return json.loads(text)


def test_a_bundle_can_be_taken():
    FOLDER.mkdir(parents=True, exist_ok=True)
    bundle = on_host('cd "$(mktemp -d)" && xpuci bundle bundle.tar.gz >&2 && cat bundle.tar.gz && rm -r "$PWD"')
    (FOLDER / "bundle.tar.gz").write_bytes(bundle)
    print(f"\nPlease send us the files in {FOLDER}, whether or not the tests pass.")
    assert bundle.startswith(b"\x1f\x8b")


@pytest.mark.parametrize("command", ["status", "doctor", "smoke --level full"])
def test_the_host_is_healthy(command):
    found = report(command)
    assert found["status"] in ("pass", "warn"), [it["summary"] for it in found["findings"] if it["status"] != "pass"]


def test_a_mask_that_hides_every_card_is_noticed():
    status = json.loads(on_host("xpuci status --json"))["facts"]
    command = "ZE_AFFINITY_MASK=63 xpuci smoke --level quick --json"
    found = json.loads(on_host(f"runuser -u {status['runners'][0]['user']} -- env {command}"))
    assert (found["status"] in ("pass", "warn")) == (not status["cards"]), "only a host without cards may pass"
