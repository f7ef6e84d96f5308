"""How the inventory and GitHub name a release of the runner."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import planning
from plugins.module_utils.xpuci.errors import UsageError
from plugins.module_utils.xpuci.github import releases
from plugins.module_utils.xpuci.spec import release
from plugins.module_utils.xpuci.spec.release import KNOWN_SHA256, Release

NEW = "2.400.0"
MIRROR = "https://mirror.example.org"
OTHER_HASH = "a" * 64


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (("",), None),
        ((" Latest ",), None),
        (("", "", f"{MIRROR}/runner-{{version}}.tar.gz"), None),
        (("", "", f"{MIRROR}/runner.tar.gz"), None),
        ((" V2.338.2",), Release("2.338.2", KNOWN_SHA256["2.338.2"], release.address_at_github("2.338.2"))),
        (
            ("", KNOWN_SHA256["2.338.0"]),
            Release("2.338.0", KNOWN_SHA256["2.338.0"], release.address_at_github("2.338.0")),
        ),
        (("2.1.0", f"SHA256:{OTHER_HASH}", f"{MIRROR}/{{version}}"), Release("2.1.0", OTHER_HASH, f"{MIRROR}/2.1.0")),
        (("", OTHER_HASH, f"{MIRROR}/own.tar.gz"), Release("", OTHER_HASH, f"{MIRROR}/own.tar.gz")),
    ],
)
def test_what_pins_a_release(given, expected):
    assert planning.release_source(*given).pinned == expected


def test_a_mirrors_file_of_one_version_pins_that_version():
    address = f"{MIRROR}/actions-runner-linux-x64-2.338.0.tar.gz"
    assert planning.release_source("", "", address).pinned == Release("2.338.0", KNOWN_SHA256["2.338.0"], address)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (("newest",), "Give a release"),
        (("2.1.0",), "none is built in"),
        (("", "abc"), "not 64 hexadecimal digits"),
        (("", OTHER_HASH), "Set actions_runner_version too"),
        (("", "", "ftp://mirror"), "http, https or file"),
        (("", "", "https://mirror.example.org/${version}.tar.gz"), "may have braces only as"),
        (("", "", "https://mirror.example.org/{VERSION}.tar.gz"), "may have braces only as"),
        (("", "", "", "mirror.example.org/latest.json"), "actions_runner_latest_release_url must be"),
    ],
)
def test_what_is_refused(given, message):
    with pytest.raises(UsageError, match=message):
        planning.release_source(*given)


JUNK = st.sampled_from([None, 7, "", "../x", "a" * 63, [], [None], {}])


def reply_with(**fields):
    """Each field is right or is junk."""
    return st.fixed_dictionaries({name: st.just(value) | JUNK for name, value in fields.items()})


@given(reply_with(filename=release.archive_name(NEW), sha256_checksum=OTHER_HASH, download_url=MIRROR))
def test_a_download_counts_exactly_if_it_has_a_version_and_a_hash(entry):
    is_whole = entry["filename"] == release.archive_name(NEW) and entry["sha256_checksum"] == OTHER_HASH
    address = MIRROR if entry["download_url"] == MIRROR else release.address_at_github(NEW)
    assert releases.in_downloads([None, entry]) == (Release(NEW, OTHER_HASH, address) if is_whole else None)


NOTES = f"<!-- BEGIN SHA linux-x64 -->{OTHER_HASH}<!-- END SHA linux-x64 -->"


@given(reply_with(tag_name=f"v{NEW}", body=NOTES, assets=[]))
def test_so_do_release_notes(reply):
    is_whole = reply["tag_name"] == f"v{NEW}" and reply["body"] == NOTES
    expected = Release(NEW, OTHER_HASH, release.address_at_github(NEW)) if is_whole else None
    assert releases.in_release_notes(reply) == expected


def test_an_assets_digest_serves_when_the_notes_have_no_hash():
    asset = {"name": release.archive_name(NEW), "digest": f"sha256:{OTHER_HASH}", "browser_download_url": "file:///etc"}
    found = releases.in_release_notes({"tag_name": f"v{NEW}", "body": None, "assets": [asset]})
    assert found == Release(NEW, OTHER_HASH, release.address_at_github(NEW))
