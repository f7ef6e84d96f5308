"""The message that tells the runner what a job consists of."""

import base64
import json
import re
import uuid

_EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}", re.DOTALL)
_STATUS_FUNCTION = re.compile(r"\b(?:success|failure|always|cancelled)\(")
_SHA = "0123456789abcdef0123456789abcdef01234567"


def build(steps, *, repository, event_name, event, workflow_ref, github, env, container, overlay):
    job_id = str(uuid.uuid4())
    context = {
        "repository": repository,
        "repository_owner": repository.split("/")[0],
        "event_name": event_name,
        "event": event,
        "ref": "refs/heads/main",
        "sha": _SHA,
        "actor": "octocat",
        "workflow": "CI",
        "workflow_ref": workflow_ref or f"{repository}/.github/workflows/ci.yml@refs/heads/main",
        "run_id": str(int(job_id[:7], 16)),
        "run_number": "1",
        "run_attempt": "1",
        **github,
    }
    message = {
        "messageType": "RunnerJobRequest",
        "plan": {"planId": str(uuid.uuid4()), "planType": "actions", "version": 12},
        "timeline": {"id": str(uuid.uuid4())},
        "jobId": job_id,
        "jobName": "__default",
        "jobDisplayName": "test",
        "jobContainer": container and template_token(container),
        "environmentVariables": [template_token(env)] if env else [],
        "steps": [_step(number, step) for number, step in enumerate(steps, 1)],
        **overlay,
    }
    # The runner evaluates an expression only if it has every context that may stand there.
    empty = dict.fromkeys(("inputs", "matrix", "needs", "strategy", "vars"), context_value({}))
    message["contextData"] = {"github": context_value(context), **empty, **overlay.get("contextData", {})}
    message["variables"] = {"system.github.job": {"value": "test"}, **overlay.get("variables", {})}
    return message


def addressed(message, origin):
    """Add the stand-in's address, as the runner that takes the job knows it."""
    service = {
        "name": "SystemVssConnection",
        "url": f"{origin}/run/",
        "authorization": {"scheme": "OAuth", "parameters": {"AccessToken": _job_token()}},
        "data": {"FeedStreamUrl": f"ws{origin.removeprefix('http')}/feed/{message['jobId']}"},
    }
    given = message["contextData"]["github"]["d"]
    addresses = context_value({"server_url": origin, "api_url": f"{origin}/api/v3"})["d"]
    github = {"t": 2, "d": list({pair["k"]: pair for pair in addresses + given}.values())}
    endpoints = {f"system.github.{name}_endpoint": {"value": f"{origin}/{name}/"} for name in ("results", "launch")}
    return {
        **message,
        "resources": {"endpoints": [service]},
        "contextData": {**message["contextData"], "github": github},
        "variables": {**endpoints, **message["variables"]},
    }


def context_value(value):
    if isinstance(value, dict):
        return {"t": 2, "d": [{"k": key, "v": context_value(item)} for key, item in value.items()]}
    if isinstance(value, list):
        return {"t": 1, "a": [context_value(item) for item in value]}
    return value


def template_token(value):
    if isinstance(value, dict):
        pairs = [{"key": template_token(key), "value": template_token(item)} for key, item in value.items()]
        return {"type": 2, "map": pairs}
    if isinstance(value, list):
        return {"type": 1, "seq": [template_token(item) for item in value]}
    pieces = _EXPRESSION.split(str(value))
    if len(pieces) == 1:
        return {"type": 0, "lit": pieces[0]}
    texts = [text.replace("'", "''").replace("{", "{{").replace("}", "}}") for text in pieces[::2]]
    pattern = texts[0] + "".join(f"{{{number}}}{text}" for number, text in enumerate(texts[1:]))
    return {"type": 3, "expr": f"format('{pattern}', {', '.join(pieces[1::2])})"}


def _step(number, given):
    step = {"run": given} if isinstance(given, str) else given
    condition = step.get("if", "success()")
    inputs = {"script": step["run"], "shell": step.get("shell"), "workingDirectory": step.get("working-directory")}
    return {
        "type": "action",
        "id": str(uuid.uuid4()),
        "reference": {"type": "script"},
        "name": step.get("id", f"__run_{number}"),
        "contextName": step.get("id", f"__run_{number}"),
        "displayNameToken": template_token(step.get("name", f"step {number}")),
        "condition": condition if _STATUS_FUNCTION.search(condition) else f"success() && ({condition})",
        "environment": template_token(step["env"]) if step.get("env") else None,
        "inputs": template_token({name: value for name, value in inputs.items() if value}),
    }


def _job_token():
    """The runner reads the claims, and leaves the signature to the server."""
    parts = ({"typ": "JWT", "alg": "HS256"}, {"iss": "lab", "aud": "lab", "nbf": 1, "exp": 1 << 32}, "unsigned")
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
