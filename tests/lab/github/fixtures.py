"""The GitHub stand-in on loopback, for the unit tests' conftest files to import."""

import hashlib
import tarfile

import pytest
from cryptography.hazmat.primitives import serialization as formats
from cryptography.hazmat.primitives.asymmetric import rsa

from plugins.module_utils.xpuci.github.client import Client
from plugins.module_utils.xpuci.github.credential import Credential
from plugins.module_utils.xpuci.github.runners import Directory
from plugins.module_utils.xpuci.github.scope import Scope

from . import API_TOKEN, ORGANISATION, REPOSITORY, RUNNER_VERSION, releases
from .client import Client as StandIn
from .server import on_loopback


@pytest.fixture
def github(tmp_path):
    (tmp_path / "packed/bin").mkdir(parents=True)
    for program in ("Runner.Listener", "Runner.Worker"):
        (tmp_path / "packed/bin" / program).write_text(program)
    with tarfile.open(tmp_path / releases.archive_name(RUNNER_VERSION), "w:gz") as archive:
        archive.add(tmp_path / "packed", ".")
    with on_loopback(tmp_path) as url:
        yield StandIn(url)


@pytest.fixture
def archive(github, tmp_path):
    return tmp_path / releases.archive_name(RUNNER_VERSION)


@pytest.fixture
def sha256(archive):
    return hashlib.sha256(archive.read_bytes()).hexdigest()


@pytest.fixture
def mirror(tmp_path, archive):
    """It holds the stand-in's first release, and no later one."""
    return {"url": f"file://{tmp_path}/{releases.archive_name('{version}')}"}


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def directory(github, pauses):
    def make(token=API_TOKEN, kind="repository", name=REPOSITORY):
        scope = Scope("http", github.url.removeprefix("http://"), kind, name)
        return Directory(Client(scope.api_base, token, proxies={}, sleep=pauses.append), scope)

    return make


@pytest.fixture
def app(github):
    key = rsa.generate_private_key(65537, 2048)
    public = key.public_key().public_bytes(formats.Encoding.PEM, formats.PublicFormat.SubjectPublicKeyInfo)
    private = key.private_bytes(formats.Encoding.PEM, formats.PrivateFormat.TraditionalOpenSSL, formats.NoEncryption())
    github.add_app(7, public.decode(), [ORGANISATION, REPOSITORY])
    return Credential(app_id="7", app_key=private.decode())
