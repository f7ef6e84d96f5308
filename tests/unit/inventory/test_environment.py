"""What a runner's environment may hold. Where Linux or a shell decides, they are asked."""

import errno
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci.spec.accounts import Account
from plugins.plugin_utils.inventory import environment
from plugins.plugin_utils.inventory.runners import RunnerSettings


def problems(job_cycle_path=(), **variables):
    return environment.problems([RunnerSettings("a", Account("a", "a"), environment=variables)], list(job_cycle_path))


def start_with(variables):
    subprocess.run(["/bin/true"], env=variables, timeout=60, check=True)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("PATH", "/x:$PATH", "List the extra folders in job_cycle_path"),
        ("PATH", "/usr/bin:${HOME}/bin", "nothing expands"),
        ("PATH", "/usr/bin:~/bin", "nothing expands"),
        ("PATH", "/opt/tools/bin", "lacks /usr/bin"),
        ("LD_LIBRARY_PATH", "/x:$LD_LIBRARY_PATH", "nothing expands"),
        ("PYTHONPATH", "$(pwd)", "nothing expands"),
        ("CCACHE_DIR", "~/.ccache", "nothing expands"),
        ("npm_config_cache", "~/.npm", "nothing expands"),
        ("CFLAGS", "$CFLAGS -O2", "nothing expands"),
        ("MODELS", "$HOME/models", "nothing expands"),
        ("HOME", "", "not an absolute path"),
        ("TMPDIR", "tmp", "not an absolute path"),
        ("ACTIONS_RUNNER_HOOK_JOB_STARTED", "hook.sh", "not an absolute path"),
        ("XPUCI_HOOK_REHEARSAL", "1", "would turn off the check"),
    ],
)
def test_a_value_that_fails_jobs_is_refused(name, value, message):
    [problem] = problems(**{name: value})
    assert problem.startswith(f"{name} in the runner's environment")
    assert message in problem


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("https_proxy", "http://me:pa$sword~@proxy.example:3128"),
        ("DB_PASSWORD", "~$ecret${x}"),
        ("PATH", "/opt/tools/bin:/usr/bin/"),
        ("PATH", "/bin"),
        ("PATH", ""),
        ("LD_LIBRARY_PATH", "$ORIGIN/../lib:/opt/${LIB}"),
        ("BACKUP_DIR", "/data/old~"),
        ("HOME", "/data/home"),
        ("HF_HOME", "~/models"),
    ],
)
def test_a_value_that_works_is_accepted(name, value):
    assert problems(**{name: value}) == []


def test_the_systems_folders_may_come_from_job_cycle_path():
    assert problems(["/usr/bin"], PATH="/opt/tools/bin") == []


def test_linux_starts_a_program_with_the_largest_environment_that_is_accepted():
    variables = {f"V{n}": "x" * (environment.MAX_VARIABLE_BYTES - 3) for n in range(7)} | {"REST": "x" * 103_900}
    assert problems(**variables) == []
    start_with(variables)


def test_a_variable_that_linux_would_not_pass_on_is_refused():
    variables = {"BIG": "é" * 70_000}
    with pytest.raises(OSError, match=rf"Errno {errno.E2BIG}\b"):
        start_with(variables)
    assert "140,004 bytes, and the limit for one variable is 128,000" in problems(**variables)[0]


def test_many_large_variables_are_refused_together():
    [problem] = problems(**{f"V{n}": "x" * 100_000 for n in range(11)})
    assert "in all, and the limit is 1,000,000" in problem


@given(st.sampled_from(["PATH", "HOME", "LD_PRELOAD", "X_DIR", "X"]), st.text("$~{}/:(X", max_size=8))
def test_no_message_quotes_a_value(name, text):
    assert "hunter2" not in "".join(problems(**{name: f"{text}hunter2"}))
