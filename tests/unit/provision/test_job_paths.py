"""Hooks and folders, as real files. The lab has the cases that need a second account."""

import os
import pwd
import shutil

import pytest

from lab import planning
from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.provision import job_paths
from plugins.module_utils.xpuci.spec.accounts import Account, Needs
from plugins.module_utils.xpuci.spec.config import Seat
from plugins.plugin_utils.plan import accounts

ME = pwd.getpwuid(os.geteuid()).pw_name


def problems(**needed):
    return job_paths.problems([Needs(Account("a", ME), **needed)])


def hook(folder, name, content, mode):
    (folder / name).write_bytes(content)
    (folder / name).chmod(mode)
    return str(folder / name)


def runs(path):
    return process.run(["bash", "-e", path] if path.endswith(".sh") else [path], timeout=60).ok


@pytest.mark.parametrize(
    ("name", "content", "mode", "message"),
    [
        ("hook", b"#!/bin/sh\ntrue\n", 0o644, "may not run it"),
        ("hook", b"true\n", 0o755, "has no `#!` line"),
        ("hook", b"#!/no/such/shell\n", 0o755, "lacks the program"),
        ("hook", b"#!/bin/sh\r\ntrue\r\n", 0o755, "CRLF"),
        ("hook.sh", b"true\r\n", 0o644, "CRLF"),
    ],
)
def test_a_hook_that_does_not_run_is_refused(tmp_path, name, content, mode, message):
    path = hook(tmp_path, name, content, mode)
    assert not runs(path)
    assert message in problems(hooks=[path])[0]


@pytest.mark.parametrize(
    ("name", "content", "mode"), [("hook.sh", b"true\n", 0o644), ("a $b 'c", b"#! /usr/bin/env bash\n", 0o755)]
)
def test_a_hook_that_runs_is_accepted(tmp_path, name, content, mode):
    path = hook(tmp_path, name, content, mode)
    assert runs(path)
    assert problems(hooks=[path]) == []


def test_a_compiled_hook_is_accepted():
    assert problems(hooks=[shutil.which("true")]) == []


def test_a_missing_hook_is_named(tmp_path):
    [problem] = problems(hooks=[f"{tmp_path}/hok.sh"])
    assert f"{tmp_path}/hok.sh would fail every job: the host has no such file" in problem


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_a_hook_that_is_no_file_is_refused_without_waiting(tmp_path, make):
    make(tmp_path / "hook.sh")
    assert "not a file" in problems(hooks=[f"{tmp_path}/hook.sh"])[0]


def test_a_hook_is_not_run(tmp_path):
    problems(hooks=[hook(tmp_path, "hook", f"#!/bin/sh\ntouch {tmp_path}/ran\n".encode(), 0o755)])
    assert not (tmp_path / "ran").exists()


def test_a_folder_must_exist(tmp_path):
    assert problems(folders={"TMPDIR": str(tmp_path)}) == []
    assert "which is no folder on the host" in problems(folders={"TMPDIR": f"{tmp_path}/none"})[0]


def test_the_home_that_the_play_will_make_need_not_exist():
    needs = Needs(Account("a", "not-made-yet"), folders={"HOME": "/home/not-made-yet"})
    assert job_paths.problems([needs]) == []


def test_the_host_is_asked_about_every_hook_and_folder():
    variables = {
        "job_cycle_started_hooks": "/a.sh, /b",
        "job_cycle_completed_hooks": ["/c"],
        "actions_runner_environment": {"ACTIONS_RUNNER_HOOK_JOB_STARTED": "/d.sh", "TMPDIR": "/t", "TOKEN": "/secret"},
    }
    [needed] = accounts.needs_of_jobs(planning.settings(**variables))
    assert needed.account.name == "gha-runner"
    assert needed.groups == []
    assert needed.hooks == ["/a.sh", "/b", "/c", "/d.sh"]
    assert needed.folders == {"TMPDIR": "/t"}


def test_the_account_that_a_runner_keeps_is_the_one_asked_about():
    settings = planning.settings(job_cycle_started_hooks="/a.sh", actions_runner_instances=[{"name": "host"}])
    [needed] = accounts.needs_of_jobs(settings)
    assert needed.account.on_host([Seat("host", "gha-runner")]).name == "gha-runner"
