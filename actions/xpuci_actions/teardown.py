"""Ends a hardware job: no container is left, and a failure leaves evidence."""

from plugins.module_utils.xpuci import process

from . import container, workflow
from .inputs import Inputs


def run(inputs: Inputs) -> None:
    went_well = False
    try:
        container.remove_all()
        went_well = inputs.required("status") == "success"
    finally:
        if not went_well:
            _capture_bundle()


def _capture_bundle() -> None:
    outcome = process.run(["xpuci", "bundle"], cwd=workflow.logs_folder(), timeout=300)
    if not outcome.ok:
        workflow.annotate("warning", f"The logs come without an `xpuci bundle`:\n{outcome.tail()}")
