"""Steps on a host that can be tried in a temporary folder."""

import hashlib
import subprocess
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci import download, packages, process
from plugins.module_utils.xpuci.errors import XpuciError


def test_a_download_appears_only_whole_and_right(tmp_path):
    (tmp_path / "source").write_bytes(b"content")
    url, target = (tmp_path / "source").as_uri(), tmp_path / "out/file"
    for options, message in (({"max_bytes": 3}, "is over"), ({"max_bytes": 99, "sha256": "0" * 64}, "was discarded")):
        with pytest.raises(XpuciError, match=message):
            download.fetch(url, target, **options)
        assert list(target.parent.iterdir()) == []
    download.fetch(url, target, max_bytes=99, sha256=hashlib.sha256(b"content").hexdigest())
    assert target.read_bytes() == b"content"


@pytest.mark.parametrize(
    ("name", "options"),
    [("source", {"max_bytes": 3}), ("source", {"max_bytes": 99, "sha256": "0" * 64}), ("missing", {"max_bytes": 99})],
)
def test_a_failed_download_is_named_without_its_signature(tmp_path, name, options):
    (tmp_path / "source").write_bytes(b"content")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as mirror:
        threading.Thread(target=mirror.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{mirror.server_port}/{name}"
        with pytest.raises(XpuciError) as failure:
            download.fetch(f"{url}?sig=SECRET", tmp_path / "out", proxies={}, **options)
    assert str(failure.value).startswith(f"{url} ")
    assert "SECRET" not in str(failure.value)


@pytest.mark.parametrize(
    ("wanted", "fits"), [("", True), ("29.7", True), ("5:29.7.2", True), ("29.70", False), ("2", False)]
)
def test_a_version_fits_its_first_numbers(wanted, fits):
    assert packages.fits("5:29.7.2-1~noble", wanted) is fits


@given(st.text(alphabet="Package: Status install ok installed Version 1\n", max_size=120))
def test_any_database_parses(text):
    whole = "Package: a\nStatus: hold ok half-configured\nVersion: 1:2-3\nDepends: b (= 4), c (= 5) | d\n\n"
    found = packages.parse(f"{text}\n\n{whole}")["a"]
    assert (found.version, found.held, found.complete, packages.exact_dependencies(found.depends)) == (
        "1:2-3",
        True,
        False,
        {"b": "4"},
    )


def test_a_timeout_ends_the_whole_group():
    outcome = process.run(["sh", "-c", "sleep 987 & echo $!; wait"], timeout=0.5)
    time.sleep(0.1)
    assert outcome.timed_out
    assert subprocess.run(["ps", "-o", "stat=", "-p", outcome.stdout.strip()], capture_output=True, check=False).stdout[
        :1
    ] in (b"", b"Z")


def test_a_process_that_cannot_be_killed_does_not_hang_the_caller(monkeypatch):
    monkeypatch.setattr(process.os, "killpg", lambda *_: None)
    monkeypatch.setattr(process, "_KILL_GRACE_SECONDS", 0.1)
    assert process.run(["sleep", "3"], timeout=0.1).unkillable
