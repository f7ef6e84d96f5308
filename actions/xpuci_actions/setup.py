"""Proves the runner's hardware before a job relies on it, and tells the job how to reach it from a container."""

import json
import os
import shlex
import shutil
from pathlib import Path

from plugins.module_utils.xpuci import process
from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError
from plugins.module_utils.xpuci.findings import REPORT_SCHEMA, Report, Status
from plugins.module_utils.xpuci.render import markdown, table

from . import container, oneapi, workflow
from .inputs import Inputs

AMX_FINDING = "smoke.amx"
SMOKE_SECONDS = 3600


def run(inputs: Inputs) -> None:
    options = ["--level", inputs.choice("level", "quick", "standard", "full")]
    needed, amx = inputs.number("gpus"), inputs.choice("amx", "require", "optional", "ignore")
    export_oneapi, huggingface = inputs.flag("oneapi"), inputs.flag("huggingface")
    if not shutil.which("xpuci"):
        raise CannotTellError("This runner has no `xpuci`. Check the job's `runs-on`, or run site.yml on the host.")
    if inputs.optional("image"):
        image = inputs.image("image", pinned=False)
        container.pull(image)
        options += ["--image", image]

    report = _smoke(options)
    print(table.render(report, colour=False, width=160), flush=True)
    workflow.summarise(markdown.render(report, title=f"xpuci smoke on {os.environ['RUNNER_NAME']}"))
    if not report.healthy:
        causes = [f"{finding.summary} {finding.remedy}".strip() for finding in report.failures]
        raise XpuciError("\n".join(["The runner did not pass `xpuci smoke`.", *causes]))
    gpus = len(report.cards)
    if gpus < needed:
        raise XpuciError(f"The job needs {needed} GPUs, and this runner has {gpus}. Check `runs-on` and `gpus`.")
    has_amx = _judge_amx(report, amx)

    flags = shlex.split(process.output(["xpuci", "docker-args"], timeout=60))
    if huggingface:
        flags += _huggingface_flags(Path.home())
    if export_oneapi:
        oneapi.export()
    workflow.set_outputs({"docker-args": shlex.join(flags), "gpus": gpus, "amx": str(has_amx).lower()})


def _smoke(options: list[str]) -> Report:
    outcome = process.run(["xpuci", "smoke", "--json", *options], timeout=SMOKE_SECONDS)
    try:
        document = json.loads(outcome.stdout)
        if document["schema"] == REPORT_SCHEMA:
            return Report.from_json(document)
    except (ValueError, KeyError, TypeError):
        pass
    raise CannotTellError(
        f"`xpuci smoke` gave no report of schema {REPORT_SCHEMA}. Use the same release of xpuci on the host and in "
        f"the workflow. It said:\n{outcome.tail()}"
    )


def _judge_amx(report: Report, wish: str) -> bool:
    findings = [finding for finding in report.findings if finding.id == AMX_FINDING]
    if findings and all(finding.status is Status.PASS for finding in findings):
        return True
    reason = " ".join(["AMX is not proven on this runner.", *(finding.summary for finding in findings)])
    if wish == "require":
        raise XpuciError(f"{reason} Use a runner with AMX, or set `amx: optional` to skip what needs it.")
    if wish == "optional":
        workflow.annotate("warning", f"{reason} The tests that need it are skipped.")
        workflow.summarise(f"**The tests that need AMX are skipped.** {markdown.escape(reason)}\n")
    return False


def _huggingface_flags(home: Path) -> list[str]:
    cache, token = home / ".cache/huggingface", home / "huggingface_token.txt"
    # Docker would create a missing folder as root.
    cache.mkdir(parents=True, exist_ok=True)
    flags = [f"--volume={cache}:/huggingface", "--env=HF_HOME=/huggingface"]
    if token.is_file():
        # As a file, the token stays out of command lines and of this output.
        flags += [f"--volume={token}:/run/huggingface-token:ro", "--env=HF_TOKEN_PATH=/run/huggingface-token"]
    return flags
