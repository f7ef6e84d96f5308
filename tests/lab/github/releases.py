"""Releases of actions/runner: their list, and their archives."""

from . import RUNNER_VERSION
from .web import Reply, Routes, error

routes = Routes()


def archive_name(version):
    return f"actions-runner-linux-x64-{version}.tar.gz"


def download_url(origin, version):
    return f"{origin}/actions/runner/releases/download/v{version}/{archive_name(version)}"


def archive(world):
    """There is one real build, and it stands in for every version."""
    return world.releases_folder / archive_name(RUNNER_VERSION)


@routes("GET", "/api/v3/repos/actions/runner/releases")
def list_releases(request):
    newest_first = sorted(request.world.published.items(), key=lambda release: release[1], reverse=True)
    if not newest_first:
        return error(404, "Not Found")
    return Reply(200, [{"tag_name": f"v{name}", "published_at": at, "prerelease": False} for name, at in newest_first])


@routes("GET", r"/actions/runner/releases/download/v([0-9.]+)/actions-runner-linux-x64-\1\.tar\.gz")
def download(request, _version):
    return Reply(200, file=archive(request.world).open("rb"))
