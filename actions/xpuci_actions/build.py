"""Builds a wheel for each Python version, and imports it in a container that has never seen the build."""

import os
import re
import tempfile
import time
from pathlib import Path

from plugins.module_utils.xpuci.errors import UsageError, XpuciError

from . import artifact, container, source, workflow
from .inputs import Inputs

_IMPORT = """
cd /
"$PYTHON" -m venv /tmp/clean
/tmp/clean/bin/python -m pip install --quiet --disable-pip-version-check "$WHEEL"
for module in $MODULES; do
  /tmp/clean/bin/python -I -c "import $module"
done
"""


def run(inputs: Inputs) -> None:
    commit, image = inputs.commit("commit"), inputs.image("image", pinned=True)
    versions, modules = python_versions(inputs), module_names(inputs)
    checkout, command = Path(inputs.required("source")), inputs.required("command")
    variables = inputs.variables("environment")
    preamble = f"{source.ENTER_COPY}\n{inputs.optional('setup')}\n"
    deadline = time.monotonic() + 60 * inputs.number("timeout-minutes", minimum=1)
    source.verify(checkout, commit)
    container.pull(image)

    scratch = Path(tempfile.mkdtemp(prefix="xpuci-build-", dir=os.environ["RUNNER_TEMP"]))
    sealed = scratch / "artifact"
    dist = sealed / artifact.DIST
    dist.mkdir(parents=True)
    wheels = []
    for version in versions:
        common = {**variables, "PYTHON": f"python{version}", "PYTHON_VERSION": version}
        out = scratch / version
        out.mkdir()
        mounts, environment = {"/source": checkout, "/out": out}, {**common, "WHEEL_DIR": "/out"}
        title = f"The build for Python {version}"
        container.run(container.Task(title, image, preamble + command, mounts, environment), deadline)
        wheel = artifact.describe(_collect(out, dist, title), version)
        mounts = {"/source": checkout, "/dist": dist}
        environment = {**common, "WHEEL": f"/dist/{wheel.file}", "MODULES": " ".join(modules)}
        title = f"Importing {wheel.file} in a clean environment"
        container.run(container.Task(title, image, preamble + _IMPORT, mounts, environment), deadline)
        wheels.append(wheel)

    workflow.set_outputs({"path": sealed, "digest": artifact.seal(sealed, commit, image, wheels)})
    workflow.summarise_table(f"Wheels of {commit}", [["Wheel", "SHA-256"], *([w.file, w.sha256] for w in wheels)])


def python_versions(inputs: Inputs) -> list[str]:
    versions = inputs.words("python-versions")
    if not versions or not all(re.fullmatch(r"3\.([89]|[1-9][0-9])t?", version) for version in versions):
        raise UsageError(
            f"The input `python-versions` is {inputs.optional('python-versions')!r}. "
            'Use a list such as "3.10, 3.12", in quotes: YAML reads a bare 3.10 as 3.1.'
        )
    return versions


def module_names(inputs: Inputs) -> list[str]:
    modules = inputs.words("imports")
    if not modules or not all(part.isidentifier() for module in modules for part in module.split(".")):
        raise UsageError(f"The input `imports` is {inputs.optional('imports')!r}. List modules, such as pkg.engine.")
    return modules


def _collect(out: Path, dist: Path, title: str) -> Path:
    built = [path for path in container.copy_files(out, out.with_name(f"{out.name}-files")) if path.suffix == ".whl"]
    if len(built) != 1:
        raise XpuciError(f"{title} left {len(built)} wheels in $WHEEL_DIR. It must leave one, as a plain file.")
    if (dist / built[0].name).exists():
        raise XpuciError(f"Two Python versions both built {built[0].name}. List only one of them.")
    return built[0].rename(dist / built[0].name)
