"""Runs a test command in a container on the runner's hardware, once for each wheel, and counts what ran."""

import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from plugins.module_utils.xpuci.errors import XpuciError

from . import artifact, container, junit, source, workflow
from .inputs import Inputs

# --target leaves the image's own packages, such as torch, in view, and needs no root.
# PYTHONSAFEPATH keeps `python -m` from importing the checkout in place of the wheel.
_INSTALL = """
"$PYTHON" -m pip install --quiet --disable-pip-version-check --no-index --no-deps --target /tmp/wheel "$WHEEL"
export PYTHONPATH=/tmp/wheel${PYTHONPATH:+:$PYTHONPATH} PATH=/tmp/wheel/bin:$PATH PYTHONSAFEPATH=1
"""


def run(inputs: Inputs) -> None:
    commit, checkout = inputs.commit("commit"), Path(inputs.required("source"))
    with_wheels = bool(inputs.optional("artifact") or inputs.optional("digest"))
    image, allow_skipped = inputs.image("image", pinned=with_wheels), inputs.flag("allow-skipped")
    script = f"{source.ENTER_COPY}\n{_INSTALL if with_wheels else ''}{inputs.required('command')}"
    options = [*_unprivileged(), *inputs.arguments("docker-args")]
    environment = {**inputs.variables("environment"), "RESULTS_DIR": "/out"}
    if inputs.flag("force-gpu"):
        # Without a selector, SYCL runs on the CPU when it finds no GPU, and says nothing.
        environment["ONEAPI_DEVICE_SELECTOR"] = "level_zero:gpu"
    deadline = time.monotonic() + 60 * inputs.number("timeout-minutes", minimum=1)

    source.verify(checkout, commit)
    mounts = {"/source": checkout}
    runs: dict[str, dict[str, str]] = {"The test command": {}}
    if with_wheels:
        folder = Path(inputs.required("artifact"))
        mounts["/dist"] = folder / artifact.DIST
        wheels = artifact.verify(folder, inputs.required("digest"), commit)
        runs = {f"The test of {wheel.file}": _wheel_environment(wheel) for wheel in wheels}

    counts = {}
    for title, particular in runs.items():
        out = Path(tempfile.mkdtemp(prefix="results-", dir=os.environ["RUNNER_TEMP"]))
        task = container.Task(title, image, script, {**mounts, "/out": out}, environment | particular, options)
        try:
            container.run(task, deadline)
        finally:
            files = container.copy_files(out, workflow.logs_folder() / out.name)
        counts[title] = junit.count(path for path in files if path.suffix == ".xml")
        judge(title, counts[title], allow_skipped)

    rows = [[title, str(count["passed"]), str(count["skipped"])] for title, count in counts.items()]
    workflow.summarise_table(f"Tests of {commit}", [["Run", "Passed", "Skipped"], *rows])
    passed = sum(count["passed"] for count in counts.values())
    workflow.set_outputs({"tests": passed, "passed-digest": inputs.optional("digest")})


def judge(title: str, count: Counter[str], allow_skipped: bool) -> None:
    if count["failed"]:
        raise XpuciError(f"{title} exited with 0, but its reports hold {count['failed']} failed tests.")
    if count["skipped"] and not allow_skipped:
        raise XpuciError(
            f"{title} skipped {count['skipped']} tests, as tests do when they find no GPU. "
            "Deselect them, or set `allow-skipped`."
        )
    if not count["passed"]:
        raise XpuciError(f"{title} ran no test. It must write JUnit reports, named *.xml, into $RESULTS_DIR.")


def _unprivileged() -> list[str]:
    # The uid has no account in the image, so programs need HOME and USER from the environment.
    identity = [f"--user={os.getuid()}:{os.getgid()}", "--env=HOME=/tmp", "--env=USER=runner"]
    return [*identity, "--security-opt=no-new-privileges"]


def _wheel_environment(wheel: artifact.Wheel) -> dict[str, str]:
    return {"WHEEL": f"/dist/{wheel.file}", "PYTHON": f"python{wheel.python}", "PYTHON_VERSION": wheel.python}
