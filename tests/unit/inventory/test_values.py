"""URLs, labels, runners and seats, as people type them."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xpuci.config import Seat
from xpuci.errors import UsageError
from xpuci.github import labels, scope
from xpuci.inventory import seats, spelling, values
from xpuci.inventory.runners import Runner

CARDS = {"0000:1b:00.0": 0, "0000:3b:00.0": 0, "0000:9b:00.0": 1, "0000:bb:00.0": 1}


@pytest.mark.parametrize(
    ("typed", "kind", "api"),
    [
        (" https://github.com/Acme/Widgets.git/ ", "repository", "https://api.github.com/repos/Acme/Widgets"),
        ("git@github.com:acme/widgets.git", "repository", "https://api.github.com/repos/acme/widgets"),
        ("www.github.com/acme/widgets/settings/actions", "repository", "https://api.github.com/repos/acme/widgets"),
        ("https://github.com/orgs/acme/", "organisation", "https://api.github.com/orgs/acme"),
        ("https://github.com/enterprises/acme", "enterprise", "https://api.github.com/enterprises/acme"),
        ("https://git.example.org/acme", "organisation", "https://git.example.org/api/v3/orgs/acme"),
        ("https://acme.ghe.com/acme", "organisation", "https://api.acme.ghe.com/orgs/acme"),
    ],
)
def test_a_pasted_url(typed, kind, api):
    found = scope.parse(typed)
    assert (found.kind, found.api_base + found.api_path) == (kind, api)


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "acme/widgets",
        "https://github.com",
        "ftp://a.b/c",
        "https://a.b:8443/c",
        "https://ghp_secret@github.com/a/b",
    ],
)
def test_a_bad_url_is_refused_and_no_secret_is_quoted(typed):
    with pytest.raises(UsageError) as refusal:
        scope.parse(typed)
    assert "ghp_secret" not in str(refusal.value)


@given(st.text(max_size=40), st.sampled_from(["", "https://github.com/", "git@host.example:"]))
def test_any_text_is_a_url_that_parses_back_or_a_refusal(text, start):
    with contextlib.suppress(UsageError):
        found = scope.parse(start + text)
        assert scope.parse(found.url) == found


@pytest.mark.parametrize("typed", ["a, b", ["a", "b"], "a,b,", ["a, B", "b", "self-hosted", "LINUX"], "a\r\nb\r\n"])
def test_labels(typed):
    assert [label.lower() for label in labels.parse(typed)] == ["a", "b"]


@pytest.mark.parametrize("typed", ["intel xpu", "['a']", [True], "x" * 257, list(range(98))])
def test_bad_labels(typed):
    with pytest.raises(UsageError):
        labels.parse(typed)


@given(st.lists(st.text(max_size=8), max_size=5))
def test_clean_labels_survive_the_runners_comma_list(typed):
    with contextlib.suppress(UsageError):
        clean = labels.parse(typed)
        assert labels.parse(",".join(clean)) == clean


def test_fingerprints_as_gpg_prints_them():
    assert values.fingerprints("9dc8 5822 9fc7 dd38 854a  e2d8 8d81 803c 0ebf cd88", "x") == [
        "9DC858229FC7DD38854AE2D88D81803C0EBFCD88"
    ]
    with pytest.raises(UsageError, match="whole fingerprint"):
        values.fingerprints("0EBFCD88", "x")


def test_only_near_misses_of_a_shared_prefix_count_as_misspelt():
    found = spelling.problems(["docker_users", "docker_engin", "xpuci_colour", "docker_engine"], ["docker_engine"])
    assert [line.split()[0] for line in found] == ["docker_engin", "xpuci_colour"]


def test_cards_are_shared_by_address_count_and_node():
    runners = [Runner("a", "a", cards=1), Runner("b", "b", cards=["0000:1b:00.0"]), Runner("c", "c", numa_node=1)]
    assigned, problems = seats.assign(runners, CARDS, [0, 1], [])
    assert ([seat.cards for seat in assigned], problems) == (
        [("0000:3b:00.0",), ("0000:1b:00.0",), ("0000:9b:00.0", "0000:bb:00.0")],
        [],
    )


def test_a_counted_runner_keeps_its_cards_when_another_is_added():
    before = [Seat("old", "old", ("0000:1b:00.0",))]
    assigned, _ = seats.assign([Runner("new", "new", cards=1), Runner("old", "old", cards=1)], CARDS, [0, 1], before)
    assert assigned[1].cards == ("0000:1b:00.0",)


@pytest.mark.parametrize(
    ("runners", "message"),
    [
        ([Runner("a", "a", cards=3), Runner("b", "b", cards=2)], "1 of 4 are left"),
        ([Runner("a", "a", cards=["0000:ff:00.0"])], "asks for card 0000:ff:00.0"),
        ([Runner("a", "a", numa_node=5, cards=1)], "NUMA node 5"),
        ([Runner("a", "a", numa_node=0), Runner("b", "b", cards=["0000:1b:00.0"])], "both have card"),
    ],
)
def test_shares_that_the_host_cannot_give(runners, message):
    [problem] = seats.assign(runners, CARDS, [0, 1], [])[1]
    assert message in problem
