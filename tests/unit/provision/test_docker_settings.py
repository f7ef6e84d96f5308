"""Whose each of Docker's settings is, and what may be shown of it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci.spec import docker_settings
from plugins.module_utils.xpuci.spec.docker_settings import claims, flatten, overlay, without

NAMES = st.sampled_from(["a", "b", "a.b", ""])
VALUES = st.recursive(
    st.sampled_from([True, 1, None, "", "text", ["x"]]), lambda inner: st.dictionaries(NAMES, inner), max_leaves=6
)
SETTINGS = st.dictionaries(NAMES, VALUES)


@given(SETTINGS, SETTINGS)
def test_undoing_any_options_gives_the_admins_settings(theirs, options):
    wanted = overlay(theirs, options)
    assert flatten(without(wanted, claims(theirs, wanted))) == flatten(theirs)


@given(SETTINGS, SETTINGS, SETTINGS)
def test_undoing_keeps_every_value_that_the_admin_has_set_since(theirs, options, edited):
    wanted = overlay(theirs, options)
    by_hand = flatten(edited).items() - flatten(wanted).items()
    assert by_hand <= flatten(without(edited, claims(theirs, wanted))).items()


@pytest.mark.parametrize(
    ("chosen", "flags", "in_swarm", "left_out"),
    [
        ({"log-driver": "journald"}, [], False, "log-opts"),
        ({}, ["--log-driver"], False, "log-opts"),
        ({}, ["--live-restore"], False, "live-restore"),
        ({}, ["--feature"], False, "features"),
        ({}, [], True, "live-restore"),
    ],
)
def test_a_default_with_which_docker_would_not_start_is_left_out(chosen, flags, in_swarm, left_out):
    everything = docker_settings.defaults({}, [], in_swarm=False).keys()
    assert everything - docker_settings.defaults(chosen, flags, in_swarm).keys() == {left_out}


@pytest.mark.parametrize("value", ["http://me:hunter2@proxy", "hunter2", ["KEY=hunter2"], [{"key": "hunter2"}]])
def test_a_diff_names_the_key_and_hides_its_text(value):
    assert docker_settings.show({"a": {"b": value}}, {("a", "b")}) == "a.b: (hidden)\n"


def test_a_diff_shows_numbers_and_only_the_keys_that_change():
    assert docker_settings.show({"mtu": 1400, "debug": True}, {("mtu",)}) == "mtu: 1400\n"


@pytest.mark.parametrize("said", ['bad token "hun\\"ter2"', 'bad token hun"ter2', "flag: http://me:ter2@proxy:80"])
def test_what_docker_quotes_is_hidden(said):
    assert "ter2" not in docker_settings.hide(said, {"log-opts": {"splunk-token": 'hun"ter2'}})
