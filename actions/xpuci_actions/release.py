"""The last check before publishing: official repository, a tag, and the very bytes that passed on hardware."""

import os
from pathlib import Path

from plugins.module_utils.xpuci.errors import XpuciError

from . import artifact, workflow
from .inputs import Inputs


def run(inputs: Inputs) -> None:
    official, repository = inputs.required("repository"), os.environ["GITHUB_REPOSITORY"]
    if repository.casefold() != official.casefold():
        raise XpuciError(f"Only {official} publishes releases, and this is {repository}.")
    ref = os.environ["GITHUB_REF"]
    if not ref.startswith("refs/tags/"):
        raise XpuciError(f"Only a tag is released, and this run is for {ref}.")
    if not (digest := inputs.optional("passed-digest")):
        raise XpuciError("No hardware test passed: `passed-digest` is empty. Pass that output of the hardware test.")

    folder, project = Path(inputs.required("artifact")), artifact.normalise(inputs.required("project"))
    tag = ref.removeprefix("refs/tags/")
    wheels = artifact.verify(folder, digest, os.environ["GITHUB_SHA"])
    for wheel in wheels:
        if wheel.project != project:
            raise XpuciError(f"{wheel.file} would be published as {wheel.project}, not {project}.")
        if wheel.version != tag.removeprefix("v"):
            raise XpuciError(f"The tag is {tag}, but {wheel.file} has version {wheel.version}. Make them equal.")
    workflow.set_outputs({"dist": (folder / artifact.DIST).resolve()})
    workflow.summarise_table(f"Cleared for {tag}", [["Wheel", "SHA-256"], *([w.file, w.sha256] for w in wheels)])
