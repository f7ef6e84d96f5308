"""Lets a pull request onto the hardware only at the commit that a maintainer labelled."""

import json
import os
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from plugins.module_utils.xpuci.errors import CannotTellError, XpuciError

from . import workflow
from .inputs import Inputs

# The API reports the maintain role as write, and triage, which may set labels, as read.
MAINTAINER_PERMISSIONS = ("admin", "write")


def run(inputs: Inputs) -> None:
    label = inputs.required("label")
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    # On `pull_request`, the pull request supplies the workflow and could leave this check out.
    if os.environ["GITHUB_EVENT_NAME"] != "pull_request_target" or event["action"] != "labeled":
        raise XpuciError(
            f"Only setting the label {label} starts a hardware run, and a later push needs it set again. "
            "Trigger this workflow on `pull_request_target` with `types: [labeled]`."
        )
    if event["label"]["name"].casefold() != label.casefold():
        raise XpuciError(f"The label that was set is {event['label']['name']!r}, not {label!r}.")

    login, request = event["sender"]["login"], event["pull_request"]
    permission = _get(f"collaborators/{urllib.parse.quote(login, safe='')}/permission")["permission"]
    if permission not in MAINTAINER_PERMISSIONS:
        raise XpuciError(f"{login} set {label} with {permission} permission. Ask a maintainer to set it again.")

    commit, now = request["head"]["sha"], _get(f"pulls/{request['number']}")
    if now["head"]["sha"] != commit:
        raise XpuciError(
            f"The pull request moved from {commit} to {now['head']['sha']} after {label} was set. "
            "Review the new commits, then set it again."
        )
    workflow.set_outputs({"commit": commit})
    workflow.summarise_table("Authorised for hardware", [["Commit", "Label", "Set by"], [commit, label, login]])


def _get(path: str) -> Any:
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/{path}"
    request = urllib.request.Request(url, headers={"Accept": "application/vnd.github+json"})
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['GITHUB_TOKEN']}")
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)
    except (OSError, ValueError) as error:
        raise CannotTellError(
            f"{url} gave no answer ({error}). Give the job `pull-requests: read`, or rerun it."
        ) from error
