"""Runs the steps of release.yml that build and check this project's own release."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from plugins.module_utils.xpuci import __version__

ROOT = Path(__file__).parents[2]
STEPS = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]["build"]["steps"]


def run_step(identifier, folder, tag=""):
    [step] = [step for step in STEPS if step.get("id") == identifier]
    environment = {**os.environ, "PATH": f"{sys.prefix}/bin:{os.environ['PATH']}", "GITHUB_REF_NAME": tag}
    return subprocess.run(
        ["bash", "-ec", step["run"]],
        cwd=folder / step.get("working-directory", "."),
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    copy = 'git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$0"'
    subprocess.run(["bash", "-c", copy, folder], cwd=ROOT, check=True)
    done = run_step("build", folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


def test_the_collection_and_the_wheel_have_one_version(built):
    assert run_step("check", built, f"v{__version__}").returncode == 0
    assert len((built / "dist/SHA256SUMS").read_text().splitlines()) == 2


def test_another_tag_is_refused(built):
    done = run_step("check", built, "v99.0.0")
    assert done.returncode == 1
    assert "::error::The tag is v99.0.0" in done.stdout
