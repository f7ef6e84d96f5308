import hashlib
import json
from pathlib import Path

import pytest


@pytest.fixture
def build(job, checkout):
    usual = {"commit": checkout.commit, "source": checkout.folder, "image": job.image, "python_versions": "3.12"}
    return lambda **inputs: job.run("build", **usual | {"command": "make wheel", "imports": "tiny_sycl"} | inputs)


def test_each_wheel_is_sealed_with_its_commit_and_hash(job, checkout, build):
    wheels = [job.wheel(f"out{python}", python) for python in ("3.10", "3.12")]
    outputs = build(python_versions='["3.10", "3.12"]').outputs
    manifest = Path(outputs["path"], "manifest.json").read_bytes()
    assert outputs["digest"] == hashlib.sha256(manifest).hexdigest()
    assert json.loads(manifest)["commit"] == checkout.commit
    assert {entry["file"]: entry["sha256"] for entry in json.loads(manifest)["wheels"]} == {
        wheel.name: hashlib.sha256(wheel.read_bytes()).hexdigest() for wheel in wheels
    }


def test_the_build_gets_its_variables_as_text_and_no_device(job, build):
    job.wheel("out3.12")
    assert build(environment="TITLE=$(reboot) 'x'\r\n\r\nPYTHON=other").status == 0
    compiling, _ = job.calls("docker", "run")
    assert {"--env=TITLE=$(reboot) 'x'", "--env=PYTHON=python3.12"} <= set(compiling)
    assert not [word for word in compiling if word.startswith("--device")]


def test_a_wheel_that_does_not_import_is_refused(job, build):
    job.wheel("out3.12")
    job.stage("import-status", "1")
    assert build().refused("in a clean environment failed")


def test_a_failed_build_is_refused_although_it_left_a_wheel(job, build):
    job.wheel("out3.12")
    job.stage("status", "2")
    assert build().refused("The build for Python 3.12 failed with exit status 2")


@pytest.mark.parametrize("count", [0, 2])
def test_a_build_must_leave_one_wheel(job, build, count):
    for number in range(count):
        job.wheel("out3.12", version=f"1.{number}")
    assert build().refused(f"left {count} wheels")


def test_a_link_to_a_file_of_the_host_is_not_collected(job, build):
    outside = job.wheel("elsewhere")
    job.stage("out3.12/log.txt").with_name(outside.name).symlink_to(outside)
    assert build().refused("left 0 wheels")


def test_a_renamed_wheel_is_refused(job, build):
    job.wheel("out3.12", version="2.0", holds="1.0")
    assert build().refused("holds tiny-sycl 1.0")


def test_a_file_that_is_no_archive_is_refused(job, build):
    job.wheel("out3.12").write_text("truncated")
    assert build().refused("is not a wheel")


def test_two_pythons_may_not_overwrite_each_others_wheel(job, build):
    job.wheel("out3.10")
    job.wheel("out3.12")
    assert build(python_versions="3.10 3.12").refused("both built")


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({"commit": "e" * 40}, "Wrong commit"),
        ({"commit": "main"}, "a branch or a tag can move"),
        ({"image": "intel/oneapi:latest"}, "Pin it"),
        ({"image": "--privileged"}, "not the name of an image"),
        ({"python_versions": "3.1"}, "YAML reads a bare 3.10 as 3.1"),
        ({"imports": "tiny-sycl"}, "List modules"),
        ({"command": " "}, "`command` is empty"),
        ({"environment": "NAME: value"}, "NAME=value"),
        ({"timeout_minutes": "0"}, "whole number from 1"),
    ],
)
def test_bad_input_is_refused_before_docker_is_called(job, build, inputs, reason):
    assert build(**inputs).refused(reason)
    assert not job.calls("docker")
