"""Who may call the REST API, and how often: tokens, Apps and rate limits."""

import base64
import json
import math
import time
from datetime import UTC, datetime, timedelta

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding

from . import API_TOKEN, POWERLESS_TOKEN
from .web import Reply, Routes, error

routes = Routes("/api/v3")
SCOPE = r"/(repos/[^/]+/[^/]+|orgs/[^/]+|enterprises/[^/]+)"


def scope_of(path):
    """Turn `repos/O/R` into `o/r`, and `orgs/O` into `o`."""
    return path.lower().removeprefix("repos/").removeprefix("orgs/")


def in_one_hour():
    return (datetime.now(UTC) + timedelta(hours=1)).isoformat(timespec="milliseconds")


def is_from_runner(request):
    return request.headers.get("Authorization", "").startswith("RemoteAuth ")


def meter(request):
    """Count a tool's REST call, and refuse it if a fault is due."""
    world = request.world
    if not request.path.startswith("/api/v3/") or is_from_runner(request):
        return
    call = f"{request.method} {request.path.removeprefix('/api/v3')}"
    world.calls.append(call)
    if due := next((reply for reply in world.scripted_replies if reply["matching"] in call), None):
        world.scripted_replies.remove(due)
        raise error(due["status"], due["message"], **due["headers"])
    if time.time() >= world.rate_reset:
        world.rate_remaining, world.rate_reset = 5000, time.time() + 3600
    if world.rate_remaining == 0:
        headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": math.ceil(world.rate_reset)}
        raise error(403, "API rate limit exceeded", **headers)
    world.rate_remaining -= 1


def require_administrator(request, path):
    """Return the scope. As on GitHub, a private repository is hidden from those who cannot see it."""
    world, scope = request.world, scope_of(path)
    installation = world.subject_of(request.token, "installation")
    if is_from_runner(request):
        allowed = request.method == "GET" and world.subject_of(request.token, "registration") == scope
    elif request.token in (API_TOKEN, POWERLESS_TOKEN) or installation:
        allowed = request.token == API_TOKEN or installation == scope
    else:
        raise error(401, "Bad credentials" if request.token else "Requires authentication")
    if not allowed:
        hidden = path.startswith("repos/") and scope not in world.public_repositories
        raise error(404, "Not Found") if hidden else error(403, "Must have admin rights.")
    if destination := world.moved_repositories.get(scope):
        query = "&".join(f"{name}={value}" for name, value in request.query.items())
        location = request.origin + request.path.replace(path, f"repos/{destination}", 1) + (query and f"?{query}")
        raise error(301 if request.method == "GET" else 307, "Moved Permanently", Location=location)
    return scope


@routes("GET", SCOPE + "/installation")
def find_installation(request, path):
    scopes = _app(request)["scopes"]
    if scope_of(path) not in scopes:
        return error(404, "Not Found")
    return Reply(200, {"id": scopes.index(scope_of(path)) + 1})


@routes("POST", r"/app/installations/([0-9]+)/access_tokens")
def create_installation_token(request, installation):
    scope = _app(request)["scopes"][int(installation) - 1]
    token = request.world.issue("installation", scope, "ghs_")
    return Reply(201, {"token": token, "expires_at": in_one_hour(), "permissions": request.json.get("permissions", {})})


def decode_base64url(text):
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))


def _app(request):
    try:
        header, payload, signature = request.token.split(".")
        claims = json.loads(decode_base64url(payload))
        app = request.world.apps[str(claims["iss"])]
        serialization.load_pem_public_key(app["public_key"].encode()).verify(
            decode_base64url(signature), f"{header}.{payload}".encode(), padding.PKCS1v15(), hashes.SHA256()
        )
    except (ValueError, KeyError, InvalidSignature):
        raise error(401, "A JSON web token could not be decoded") from None
    if json.loads(decode_base64url(header))["alg"] != "RS256":
        raise error(401, "A JSON web token could not be decoded")
    if not claims["iat"] <= time.time() < claims["exp"] <= time.time() + 600:
        raise error(401, "'Expiration time' claim ('exp') must be within the next ten minutes")
    return app
