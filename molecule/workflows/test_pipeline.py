"""A tiny SYCL extension goes through build, hardware test, gate and release check."""

import pytest

ONEAPI = "source /opt/intel/oneapi/setvars.sh"
PYTEST = f'{ONEAPI}\n"$PYTHON" -m pytest -s tests/check_square.py --junitxml="$RESULTS_DIR/square.xml"'
LABELLED = {"event": {"label": {"name": "run-xpu-ci"}}}
RESULTS = {"succeeded": "success", "failed": "failure", "canceled": "cancelled"}


def errors(job):
    return "\n".join(line for line in job.log.splitlines() if line.startswith("##[error]"))


@pytest.fixture(scope="module")
def built(lab, workflows, project):
    inputs = {"commit": project.commit, "image": project.image, "python_versions": "3.13", "imports": "tiny_sycl"}
    job = lab.github.wait(
        workflows.call("wheel-build.yml", **inputs, setup=ONEAPI, command="bash build.sh"), timeout=600
    )
    assert job.result == "succeeded", job.log
    return job


@pytest.fixture(scope="module")
def start_test(workflows, project, built):
    inputs = {"runs_on": "mooncake-xpu", "gpus": 2, "commit": project.commit, "image": project.image, "command": PYTEST}
    return lambda **changes: workflows.call("hardware-test.yml", **inputs | built.outputs | changes)


@pytest.fixture(scope="module")
def tested(lab, start_test):
    return lab.github.wait(start_test())


@pytest.fixture(scope="module")
def gate(lab, workflows):
    def run(result, outputs):
        needs = {"integration-test-xpu": {"result": result, "outputs": outputs}}
        return lab.github.wait(workflows.example("e2e-ci.yml", "e2e-gate", needs, **LABELLED))

    return run


@pytest.fixture(scope="module")
def release(lab, workflows, project, built, tested):
    needs = {"test": {"result": RESULTS[tested.result], "outputs": built.outputs | tested.outputs}}
    tag = {"ref": "refs/tags/v1.2.0", "sha": project.commit}
    return lambda **github: lab.github.wait(
        workflows.example("release-xpu.yaml", "publish-pypi", needs, **tag, **github)
    )


def test_the_built_wheel_computes_on_a_gpu(host, built, tested):
    assert tested.result == "succeeded", tested.log
    assert "/tmp/wheel/tiny_sycl/__init__.py computed on the GPU" in tested.log
    assert tested.outputs == {"tests": "1", "passed-digest": built.outputs["digest"]}
    assert "xpuci smoke on xpu-01" in tested.summary


def test_the_gate_opens_for_it_and_not_for_a_skip(gate, tested):
    opened = gate(RESULTS[tested.result], tested.outputs)
    assert opened.result == "succeeded", opened.log
    assert "| integration-test-xpu | success | 1 |" in opened.summary
    assert "integration-test-xpu ended as skipped" in errors(gate("skipped", {}))


def test_the_release_publishes_the_bytes_that_were_built(host, project, built, release):
    wheel = host.run(f"sha256sum < {project.artifacts}/{built.outputs['artifact-id']}/dist/*.whl").stdout.split()[0]
    job = release()
    assert job.result == "succeeded", job.log
    assert f"published {wheel}" in job.log


def test_a_forks_tag_publishes_nothing(release):
    job = release(repository="fork/widgets")
    assert "Only acme/widgets publishes releases" in errors(job)
    assert "published" not in job.log


def test_a_swapped_artifact_never_runs(lab, host, project, built, start_test):
    host.run(f"cd {project.artifacts} && cp -R {built.outputs['artifact-id']} swapped && echo >> swapped/dist/*.whl")
    job = lab.github.wait(start_test(**{"artifact-id": "swapped"}))
    assert "This is not the artifact that was built" in errors(job)
    assert "computed on" not in job.log
    assert not any(job.outputs.values())


def test_a_cpu_fallback_fails_and_leaves_evidence(lab, host, project, built, start_test):
    wheel = f"{project.artifacts}/{built.outputs['artifact-id']}/dist/*.whl"
    script = (
        f"{ONEAPI}; cd /tmp; python3 -m zipfile -e {wheel} .; python3 -c 'import tiny_sycl as t; print(t.square([3]))'"
    )
    unguarded = host.run(f'docker run --rm -v {project.artifacts}:{project.artifacts} oneapi bash -c "{script}"')
    assert unguarded.stdout.strip() == "([9], False)"

    job = lab.github.wait(start_test(name="fallback", docker_args="--env ZE_AFFINITY_MASK=7"))
    assert "failed with exit status 1" in errors(job)
    assert "No device of requested type" in job.log
    uploaded = host.run(f"find {project.artifacts}/*-fallback-logs-1 -type f -size +0").stdout.split()
    assert sorted(name.rsplit(".")[-1] for name in uploaded) == ["gz", "log", "xml"]


def test_a_cancelled_test_gives_its_workers_time_to_stop(lab, host, project, start_test):
    worker = "trap 'sleep 1; echo released the card; exit' TERM; echo working; while sleep 0.1; do :; done"
    job_id = start_test(name="cancel", command=f"({worker}) & wait")
    lab.github.wait_for_log(job_id, "working\n")
    lab.github.cancel(job_id)
    assert lab.github.wait(job_id).result == "canceled"
    assert "released the card" in host.run(f"cat {project.artifacts}/*-cancel-logs-1/*.log").stdout
    assert host.run("docker ps --all --quiet --filter label=xpuci.actions.job").stdout == ""


def test_a_job_can_opt_in_to_oneapi(lab, workflows):
    steps = """
      - run: '! command -v icpx'
      - uses: $/actions/setup
        with: {oneapi: true, amx: optional}
      - run: icpx --version && sycl-ls
    """
    job = lab.github.wait(workflows.steps(steps))
    assert job.result == "succeeded", job.log
    assert "[level_zero:gpu]" in job.log
