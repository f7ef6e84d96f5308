"""The order in which a fleet is upgraded."""

from hypothesis import given
from hypothesis import strategies as st

from plugins.plugin_utils.fleet import rollout


def test_a_canary_then_batches():
    hosts = dict.fromkeys("abcdef", "xpu")
    assert rollout.batches(hosts, hosts, "bcdef", 3) == [["b"], ["c", "d", "e"], ["f"]]


@given(st.lists(st.tuples(st.sampled_from("xy"), st.booleans()), max_size=8), st.integers(1, 5))
def test_a_profile_with_two_hosts_always_keeps_one_online(fleet, size):
    profiles = {str(number): profile for number, (profile, _) in enumerate(fleet)}
    online = {str(number) for number, (_, serving) in enumerate(fleet) if serving}
    batches = rollout.batches(profiles, online, profiles, size)
    assert sorted(host for batch in batches for host in batch) == sorted(profiles)
    for number, batch in enumerate(batches):
        assert len(batch) <= (size if number else 1)
        for profile in {profiles[host] for host in online}:
            assert list(profiles.values()).count(profile) == 1 or any(
                profiles[host] == profile for host in online - set(batch)
            )
        online |= set(batch)
