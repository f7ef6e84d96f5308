"""URLs, labels, runners and seats, as people type them."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import planning
from plugins.module_utils.xpuci.errors import UsageError
from plugins.module_utils.xpuci.github import scope
from plugins.module_utils.xpuci.spec.accounts import Account
from plugins.module_utils.xpuci.spec.config import Seat
from plugins.plugin_utils.inventory import seats, spelling, values
from plugins.plugin_utils.inventory.runners import RunnerSettings

CARDS = {"0000:1b:00.0": 0, "0000:3b:00.0": 0, "0000:9b:00.0": 1, "0000:bb:00.0": 1}


def runner(name, **settings):
    return RunnerSettings(name, Account(name, name), **settings)


def labels(typed):
    return planning.settings(actions_runner_labels=typed).runners[0].labels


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
    assert [label.lower() for label in labels(typed)] == ["a", "b"]


@pytest.mark.parametrize("typed", ["intel xpu", "['a']", [True], "x" * 257, list(range(98))])
def test_bad_labels(typed):
    with pytest.raises(UsageError):
        labels(typed)


@given(st.lists(st.text(max_size=8), max_size=5))
def test_clean_labels_survive_the_runners_comma_list(typed):
    with contextlib.suppress(UsageError):
        clean = labels(typed)
        assert labels(",".join(clean)) == clean


def test_fingerprints_as_gpg_prints_them():
    docker = planning.settings(docker_key_fingerprints="9dc8 5822 9fc7 dd38 854a  e2d8 8d81 803c 0ebf cd88").docker
    assert docker.repository.key_fingerprints == ("9DC858229FC7DD38854AE2D88D81803C0EBFCD88",)
    with pytest.raises(UsageError, match="whole fingerprint"):
        values.fingerprint("0EBFCD88", "x")


NAMES = ["docker_users", "docker_engin", "xpuci_colour", "docker_engine"]


def test_only_a_near_miss_counts_as_misspelt():
    assert [line.split()[0] for line in spelling.problems(NAMES, ["docker_engine"])] == ["docker_engin"]


def test_another_name_with_our_own_prefix_gets_a_warning():
    found = spelling.warnings(NAMES, ["docker_engine"], is_set=lambda _: False)
    assert [line.split()[0] for line in found] == ["xpuci_colour"]


def test_cards_are_shared_by_address_count_and_node():
    runners = [runner("a", cards=1), runner("b", cards=("0000:1b:00.0",)), runner("c", numa_node=1)]
    assigned, problems = seats.assign(runners, CARDS, [0, 1], [])
    assert ([seat.cards for seat in assigned], problems) == (
        [("0000:3b:00.0",), ("0000:1b:00.0",), ("0000:9b:00.0", "0000:bb:00.0")],
        [],
    )


def test_a_counted_runner_keeps_its_cards_when_another_is_added():
    before = [Seat("old", "old", ("0000:1b:00.0",))]
    assigned, _ = seats.assign([runner("new", cards=1), runner("old", cards=1)], CARDS, [0, 1], before)
    assert assigned[1].cards == ("0000:1b:00.0",)


@pytest.mark.parametrize(
    ("runners", "message"),
    [
        ([runner("a", cards=3), runner("b", cards=2)], "1 of 4 are left"),
        ([runner("a", cards=("0000:ff:00.0",))], "asks for card 0000:ff:00.0"),
        ([runner("a", numa_node=5, cards=1)], "NUMA node 5"),
        ([runner("a", numa_node=0), runner("b", cards=("0000:1b:00.0",))], "both have card"),
    ],
)
def test_shares_that_the_host_cannot_give(runners, message):
    [problem] = seats.assign(runners, CARDS, [0, 1], [])[1]
    assert message in problem
