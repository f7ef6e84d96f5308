"""The `docker` on a job's PATH, run as a program in front of a stand-in for the real one."""

import os
import signal
import subprocess

import pytest

from lab.cache import CHECKOUT
from plugins.module_utils.xpuci.cycle.job_claims import NOTES
from plugins.module_utils.xpuci.paths import RUNNER_FOLDERS
from plugins.module_utils.xpuci.process import SYSTEM_PATH

WRAPPER = CHECKOUT / "roles/job_cycle/files/docker.py"


@pytest.fixture
def docker(tmp_path):
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(
        WRAPPER.read_text().replace(SYSTEM_PATH, str(tmp_path)).replace(str(RUNNER_FOLDERS), str(tmp_path))
    )
    wrapper.chmod(0o755)

    def run(real, /, *words, **variables):
        if real:
            (tmp_path / "docker").write_text(f"#!{real}\n")
            (tmp_path / "docker").chmod(0o755)
        environment = {"XPUCI_RUNNER": "one", **variables}
        return subprocess.run([wrapper, *words], env=environment, capture_output=True, timeout=60, check=False)

    return run


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("run|--rm|image|sh|-c|a b|", "run|--label|xpuci.runner=one|--rm|image|sh|-c|a b|"),
        (
            "-H|run|container|create|--device=xpuci.io/gpu=own|i",
            "-H|run|container|create|--label|xpuci.runner=one|--device=xpuci.io/gpu=one|i",
        ),
        ("network|create|net", "network|create|--label|xpuci.runner=one|net"),
        ("exec|name|run|\udcff", "exec|name|run|\udcff"),
        ("volume|create|run", "volume|create|run"),
        ("--host", "--host"),
        ("buildx|create|--use", "buildx|create|--use"),
        ("builder|create|--use", "builder|create|--use"),
        ("build|-t|name|.", "build|-t|name|."),
        ("commit|box", 'commit|--change|LABEL xpuci.runner=""|box'),
    ],
)
def test_what_a_job_creates_is_labelled_and_gets_its_own_device(docker, typed, expected):
    printed = docker(r"/usr/bin/printf %s\0", *typed.split("|")).stdout
    assert os.fsdecode(printed).split("\0")[1:-1] == expected.split("|")


def test_a_steps_variables_reach_docker_unchanged_and_none_is_obeyed(docker, tmp_path):
    (tmp_path / "start-up").write_text(f": >{tmp_path}/sourced\n")
    variables = {
        "BASH_ENV": f"{tmp_path}/start-up",
        "SHELLOPTS": "xtrace",
        "PYTHONHOME": "/nowhere",
        "PYTHONINSPECT": "1",
        "PWD": "/__w/widgets",
        "INPUT_DOCKER-ARGS": "a=b\nc\udcff",
        "EMPTY": "",
        **dict.fromkeys(("device", "real", "word", "before"), "the step's own"),
    }
    done = docker("/usr/bin/head --quiet", "/proc/self/environ", **variables)
    assert not (tmp_path / "sourced").exists()
    assert done.stderr == b""
    entries = os.fsdecode(done.stdout).partition("\n")[2].split("\0")[:-1]
    assert dict(entry.split("=", 1) for entry in entries) == {"XPUCI_RUNNER": "one", **variables}


def test_docker_still_ends_when_its_reader_does(docker):
    status = docker("/usr/bin/cat", "/proc/self/status").stdout.decode()
    ignored = int(status.partition("SigIgn:")[2].split()[0], 16)
    assert not ignored & 1 << (signal.SIGPIPE - 1)


def test_a_missing_docker_is_named(docker):
    done = docker(None, "ps")
    assert done.returncode == 127
    assert b"There is no docker" in done.stderr


# An engine whose images are the files in a folder, each with its id in it. Only the name `app` can be brought.
ENGINE = r"""#!/bin/bash
cd "${0%/*}/images"
[ "$1" != --config ] || shift 2
case "$*" in
    images*) cat ./* ;;
    "image inspect"*) cat "${@: -1}" ;;
    tag*) cp "$2" "$3" ;;
    run* | *create*) echo started ;;
    *slow*) kill -TERM $PPID; exec sleep 60 ;;
    *" app"* | *=app* | load*) echo "${FOUND:-sha256:a}" >app; echo "Loaded image: app"; exit ${STATUS:-0} ;;
    *) exit 1 ;;
esac
"""


@pytest.fixture
def job(docker, tmp_path):
    """Run a command of a job. What it returns also has the wrapper's notes."""
    for folder in ("one", "images"):
        (tmp_path / folder).mkdir()
    (tmp_path / "images/theirs").write_text("sha256:t\n")
    (tmp_path / "one" / NOTES).touch()
    (tmp_path / "docker").write_text(ENGINE)
    (tmp_path / "docker").chmod(0o755)

    def run(command, **variables):
        done = docker(None, *command.split(), **variables)
        done.notes = (tmp_path / "one" / NOTES).read_text()
        return done

    return run


@pytest.mark.parametrize(
    "command",
    [
        "pull app",
        "--config dir image pull --quiet --platform linux/amd64 app",
        "build . -t app",
        "buildx --builder build build --tag=app .",
        "load --input file",
        "import --change x - app",
        "commit -m words box app",
        "run --rm -itv /a:/b -eA=b -e B --name=x --gpus all app theirs",
        "container create --init --label theirs app",
    ],
)
def test_an_image_that_a_command_brings_is_noted(job, command):
    assert job(command).notes == "new sha256:a app\n"


@pytest.mark.parametrize(("command", "found"), [("tag theirs app", ""), ("pull app", "sha256:t")])
def test_an_image_that_the_engine_had_already_is_noted_only_as_named(job, command, found):
    assert job(command, FOUND=found).notes == "named sha256:t app\n"


@pytest.mark.parametrize("command", ["run theirs app", "run --pull=never app", "network create app"])
def test_a_command_that_needs_no_pull_brings_and_notes_nothing(job, command, tmp_path):
    assert job(command).notes == ""
    assert not (tmp_path / "images/app").exists()


def test_a_failed_command_keeps_its_status_and_claims_no_image_of_that_name(job):
    done = job("build -t app .", STATUS="3")
    assert done.returncode == 3
    assert done.notes == ""


@pytest.mark.parametrize(("command", "printed"), [("run app", b"started\n"), ("load", b"Loaded image: app\n")])
def test_noting_leaves_a_commands_output_as_it_is(job, command, printed):
    assert job(command).stdout == printed


def test_a_signal_during_the_pull_ends_it_and_starts_no_container(job):
    done = job("run slow")
    assert done.returncode == 128 + signal.SIGTERM
    assert done.stdout == b""
