"""A job's log: live lines over a WebSocket while it runs, and uploaded files at its end."""

import base64
import hashlib
import itertools
import json
import re

from .web import Reply, Routes

routes = Routes("/results/")
_WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
_CLOSE = 8
_TIMESTAMP = re.compile(r"^\ufeff?[0-9-]{10}T[0-9:.]+Z ", re.MULTILINE)
_SCRIPT_ECHO = re.compile(r"^##\[group\]Run .*?(?:^##\[endgroup\]\n?|\Z)", re.MULTILINE | re.DOTALL)


def full_log(job):
    uploaded = job.uploads.get("JobLogs")
    return _TIMESTAMP.sub("", uploaded) if uploaded else "".join(f"{line}\n" for line in job.live_lines)


def without_scripts(log):
    """The runner prints each script before it runs it. A test must not mistake that for the script's output."""
    return _SCRIPT_ECHO.sub("", log)


@routes("POST", r"twirp/.*/Get(\w+)SignedBlobURL")
def offer_upload(request, kind):
    url = f"{request.origin}/results/blobs/{request.json['workflow_job_run_backend_id']}/{kind}?signed=1"
    reply = {"logs_url": url, "summary_url": url, "diag_logs_url": url, "soft_size_limit": 1 << 30}
    return Reply(200, {**reply, "blob_storage_type": "BLOB_STORAGE_TYPE_UNSPECIFIED"})


@routes("POST", r"twirp/.*")
def acknowledge(request):
    return Reply(200, {"ok": True})


@routes("PUT", r"blobs/([0-9a-f-]+)/(\w+)")
def upload(request, job_id, kind):
    uploads = request.world.jobs[job_id].uploads
    uploads[kind] = uploads.get(kind, "") + request.body.decode(errors="replace")
    return Reply(201)


def follow(request, stream):
    job = request.world.jobs[request.path.rpartition("/")[2]]
    accept = base64.b64encode(hashlib.sha1((request.headers["Sec-WebSocket-Key"] + _WEBSOCKET_GUID).encode()).digest())
    request.connection.sendall(
        b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Accept: " + accept + b"\r\n\r\n"
    )
    for message in _messages(stream):
        with request.world.changed:
            job.live_lines += json.loads(message)["value"]


def _messages(stream):
    message = b""
    while len(head := stream.read(2)) == 2 and (opcode := head[0] & 0x0F) != _CLOSE:
        size = head[1] & 0x7F
        if size >= 126:
            size = int.from_bytes(stream.read(2 if size == 126 else 8))
        mask = stream.read(4)
        payload = bytes(byte ^ key for byte, key in zip(stream.read(size), itertools.cycle(mask)))
        if opcode < _CLOSE:
            message += payload
            if head[0] & 0x80:
                yield message
                message = b""
