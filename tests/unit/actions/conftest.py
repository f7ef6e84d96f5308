"""Runs an action's Python as its action.yml would, with scripts in place of `docker` and `xpuci`."""

import json
import os
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

# As actions/run.py does.
sys.path.insert(0, str(Path(__file__).parents[3]))
sys.path.insert(0, str(Path(__file__).parents[3] / "actions"))

from xpuci_actions import artifact
from xpuci_actions.main import main

ACTIONS = Path(__file__).parents[3] / "actions"

# `run` copies what the test has staged into the folder that is mounted at /out.
DOCKER = r"""#!/bin/bash
printf '%s\0' "$@" END >> "$STAGE/docker-calls"
case $1 in
  run)
    for word; do
      case $word in
        --volume=*:/out:rw) out=${word#--volume=}; out=${out%:/out:rw} ;;
        --env=PYTHON_VERSION=*) version=${word##*=} ;;
        --name=*) echo "${word#--name=}" > "$STAGE/containers" ;;
      esac
    done
    [[ -z $out ]] && exit "$(cat "$STAGE/import-status" 2>/dev/null || echo 0)"
    [[ -d $STAGE/out$version ]] && cp -a "$STAGE/out$version/." "$out"
    [[ -e $STAGE/hang ]] && exec sleep 600
    exit "$(cat "$STAGE/status" 2>/dev/null || echo 0)" ;;
  ps) cat "$STAGE/containers" 2>/dev/null || true ;;
  logs) echo "what $2 printed" ;;
  stop) [[ ! -e $STAGE/stuck ]] ;;
  rm) rm "$STAGE/containers" ;;
  pull) [[ ! -e $STAGE/no-registry ]] ;;
esac
"""
XPUCI = r"""#!/bin/bash
printf '%s\0' "$@" END >> "$STAGE/xpuci-calls"
case $1 in
  smoke) cat "$STAGE/smoke.json" ;;
  docker-args) echo --device /dev/dri --group-add 992 ;;
  bundle) touch xpuci-bundle.tar.gz ;;
esac
"""


@dataclass
class Step:
    status: int
    log: str
    outputs: dict
    exported: dict
    summary: str

    def refused(self, reason):
        errors = re.findall("^::error::(.*)", self.log, re.MULTILINE)
        return self.status != 0 and not self.outputs and len(errors) == 1 and reason in errors[0]


class Job:
    image = "registry.example/oneapi@sha256:" + "1" * 64

    def __init__(self, folder, monkeypatch, capfd):
        self.folder, self.monkeypatch, self.capfd = folder, monkeypatch, capfd
        self.logs = folder / "xpuci-logs"
        for name, script in {"docker": DOCKER, "xpuci": XPUCI}.items():
            self.stage(f"bin/{name}", script).chmod(0o755)
        self.set(STAGE=folder, RUNNER_TEMP=folder, HOME=folder / "home", PATH=f"{folder}/bin:/usr/bin:/bin")
        self.set(RUNNER_NAME="xpu-01", GITHUB_RUN_ID=7, GITHUB_REPOSITORY="acme/widgets")

    def set(self, **variables):
        for name, value in variables.items():
            self.monkeypatch.setenv(name, str(value))

    def stage(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def run(self, action, **given):
        declared = yaml.safe_load((ACTIONS / action / "action.yml").read_text())
        inputs = {name: entry.get("default", "") for name, entry in declared["inputs"].items()}
        given = {name.replace("_", "-"): str(value) for name, value in given.items()}
        assert given.keys() <= inputs.keys()
        files = {name: self.stage(name) for name in ("OUTPUT", "ENV", "PATH", "STEP_SUMMARY")}
        self.set(INPUTS=json.dumps(inputs | given), **{f"GITHUB_{name}": path for name, path in files.items()})
        status = main(action)
        outputs, exported = (_assignments(files[name]) for name in ("OUTPUT", "ENV"))
        assert status != 0 or outputs.keys() == declared.get("outputs", {}).keys()
        return Step(status, self.capfd.readouterr().out, outputs, exported, files["STEP_SUMMARY"].read_text())

    def calls(self, program, verb=None):
        path = self.folder / f"{program}-calls"
        calls = [call.split("\0") for call in path.read_text().split("\0END\0")[:-1]] if path.exists() else []
        return [call for call in calls if verb in (None, call[0])]

    def wheel(self, folder, python="3.12", project="tiny_sycl", version="1.2.0", holds=None, code=""):
        tag = "cp" + python.replace(".", "")
        path = self.stage(f"{folder}/{project}-{version}-{tag}-{tag}-linux_x86_64.whl")
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(f"{project}-{version}.dist-info/METADATA", f"Name: {project}\nVersion: {holds or version}")
            archive.writestr(f"{project}.py", code)
        return path

    def artifact(self, commit, pythons=("3.12",), name="artifact", **wheel):
        """Return the folder and the digest of a finished build."""
        wheels = [artifact.describe(self.wheel(f"{name}/dist", python, **wheel), python) for python in pythons]
        return self.folder / name, artifact.seal(self.folder / name, commit, self.image, wheels)


def _assignments(path):
    return {name: value for name, _, value in re.findall(r"(.+)<<(\w+)\n((?s:.*?))\n\2\n", path.read_text())}


@pytest.fixture
def job(tmp_path, monkeypatch, capfd):
    return Job(tmp_path, monkeypatch, capfd)


@dataclass
class Checkout:
    folder: Path
    commit: str


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    identity = "-c user.name=test -c user.email=test@example.org"
    script = f"git init -q && git {identity} commit -q --allow-empty -m start && git rev-parse HEAD"
    environment = {"PATH": os.environ["PATH"]}
    commit = subprocess.check_output(script, shell=True, cwd=folder, env=environment, text=True, timeout=60)
    return Checkout(folder, commit.strip())
