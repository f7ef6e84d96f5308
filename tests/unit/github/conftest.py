import pytest

from lab.github import API_TOKEN, REPOSITORY
from lab.github.client import Client as StandIn
from lab.github.server import on_loopback
from xpuci.github.client import Client
from xpuci.github.runners import Directory
from xpuci.github.scope import Scope


@pytest.fixture
def github():
    with on_loopback() as url:
        yield StandIn(url)


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def directory(github, pauses):
    def make(token=API_TOKEN, kind="repository", name=REPOSITORY):
        scope = Scope("http", github.url.removeprefix("http://"), kind, name)
        return Directory(Client(scope.api_base, token, proxies={}, sleep=pauses.append), scope)

    return make
