"""A lost card is noticed whatever has happened to the stored files, and each role is stopped by what concerns it."""

import json
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab import machine, planning
from plugins.module_utils.xpuci import machine as stamps
from plugins.module_utils.xpuci import shapes
from plugins.module_utils.xpuci.errors import CannotTellError
from plugins.module_utils.xpuci.provision import foreign_stack, package_claims
from plugins.module_utils.xpuci.spec import config
from plugins.module_utils.xpuci.spec.facts import HostFacts
from plugins.module_utils.xpuci.spec.foreign import Survey
from plugins.module_utils.xpuci.spec.orders import ReadHost
from plugins.module_utils.xpuci.steps import reading
from plugins.plugin_utils.plan import preflight
from plugins.plugin_utils.plan.host import Host

TWO = machine.server(machine.b580, 2)
KEPT, LOST = (card.address for card in TWO.cards)
HOST, COPY = "etc/xpuci/host.json", "var/lib/xpuci/host-copy.json"
ENVIRONMENTS, CYCLE = "etc/xpuci/environments.json", "etc/xpuci/cycle.json"
SEAT = {"name": "host", "user": "gha-runner", "cards": None}
RECORD = {"schema": 1, "cards": [KEPT, LOST], "seats": [SEAT]}
FIT = {"system": planning.UBUNTU, "free_gib": {}, "docker": None}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_ROOT", tmp_path)
    monkeypatch.setattr(foreign_stack, "survey", Survey)

    def run(files, hardware=None, **variables):
        machine.write(hardware or TWO.without(LOST), tmp_path)
        for name, content in {"var/lib/dpkg/status": "", **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        sent = json.dumps(asdict(replace(reading.read_host(ReadHost()), **FIT)))
        settings = planning.settings(**{"xpuci_profile": "mooncake-xpu", **variables})
        return Host(settings, shapes.build(HostFacts, json.loads(sent)))

    return run


@pytest.fixture
def assess(read):
    return lambda *arguments, **variables: preflight.assess(read(*arguments, **variables))


def stopped(verdict):
    return {role for role in preflight.ROLES if verdict.against(role)}


@pytest.mark.parametrize(
    "files",
    [
        {HOST: RECORD},
        {HOST: RECORD, ENVIRONMENTS: "{"},
        {HOST: "{", COPY: RECORD},
        {HOST: {"schema": 1}, COPY: RECORD},
        {HOST: RECORD | {"cards": []}, COPY: RECORD},
        {COPY: RECORD},
        {HOST: "", "var/lib/xpuci/metrics/runners.json": {"schema": 1, "runners": {"host": {"cards": [KEPT, LOST]}}}},
        {HOST: "", "var/lib/xpuci/baselines/host.json": {"measurements": [{"device": KEPT}, {"device": LOST}]}},
    ],
    ids=["whole", "environments", "cut short", "emptied", "no cards", "deleted", "metrics", "baseline"],
)
def test_a_lost_card_is_noticed(assess, files):
    [problem] = assess(files).against(None)
    assert f"{LOST} is gone from the bus" in problem


def test_a_lost_card_stops_only_the_roles_that_go_by_the_cards(assess):
    assert stopped(assess({HOST: RECORD})) == {"intel_gpu", "level_zero", "runner_user", "smoke", "actions_runner"}


def test_a_host_with_no_card_left_and_no_profile_is_not_recorded_as_a_cpu_host(assess):
    assert "smoke" in stopped(assess({HOST: RECORD}, machine.xeon(), xpuci_profile=None))


def test_a_stated_count_accepts_the_loss(assess):
    assert assess({HOST: RECORD}, preflight_gpu_count=1).against(None) == []


def test_runners_keep_their_cards_when_the_record_is_damaged(read):
    record = RECORD | {"seats": [SEAT | {"name": "a", "cards": [LOST]}, SEAT | {"name": "b", "cards": [KEPT]}]}
    instances = [{"name": "a", "cards": 1}, {"name": "b", "cards": 1}]
    host = read({HOST: "{", COPY: record}, TWO, actions_runner_instances=instances)
    assert [seat.cards for seat in host.config.seats] == [(LOST,), (KEPT,)]


def test_a_copied_disk_has_not_lost_the_originals_cards(assess):
    stamps.STAMP.parent.mkdir(parents=True, exist_ok=True)
    marks = {"product_uuid": "other", "board_serial": "", "network_addresses": [], "machine_id": "other"}
    stamps.STAMP.write_text(json.dumps({"schema": 1, **marks}))
    assert assess({HOST: RECORD}).against(None) == []


def test_a_damaged_stamp_stops_only_the_runners(assess):
    stamps.STAMP.parent.mkdir(parents=True, exist_ok=True)
    stamps.STAMP.write_text("[]")
    assert stopped(assess({})) == {"actions_runner"}


def test_a_damaged_record_of_packages_is_a_refusal_and_does_not_end_the_probe(assess, monkeypatch):
    monkeypatch.setattr(foreign_stack, "survey", package_claims.INSTALLED.read)
    package_claims.INSTALLED.path.parent.mkdir()
    package_claims.INSTALLED.path.write_text("[]")
    assert "is damaged" in assess({}).against(None)[0]


@pytest.mark.parametrize("name", [HOST, COPY, ENVIRONMENTS, CYCLE])
def test_a_later_releases_file_stops_every_role(assess, name):
    assessed = assess({name: {"schema": 99}})
    assert f"{name} has schema 99" in assessed.against(None)[0]
    assert stopped(assessed) == set(preflight.ROLES)


@pytest.mark.parametrize("name", [HOST, COPY, ENVIRONMENTS, CYCLE])
def test_a_damaged_file_is_left_for_the_run_to_write_again(assess, name):
    assert assess({name: "[]"}).against(None) == []


def test_a_bad_environment_stops_only_the_roles_that_set_up_jobs(assess):
    assessed = assess({}, actions_runner_environment={"PATH": "/x:$PATH"})
    assert stopped(assessed) == {"smoke", "job_cycle", "actions_runner"}


@pytest.mark.parametrize(
    "change",
    [{"cards": KEPT}, {"cards": None}, {"seats": [{"name": "a", "user": "a"}]}, {"seats": [7]}, {"docker": "no"}],
    ids=str,
)
def test_a_record_of_the_wrong_shape_is_a_clear_error(tmp_path, change):
    (tmp_path / "host.json").write_text(json.dumps(RECORD | change))
    with pytest.raises(CannotTellError, match=r"host.json is damaged: .* Rerun site.yml"):
        config.load(tmp_path / "host.json")


def test_damaged_environments_are_blamed_on_their_own_file(tmp_path):
    (tmp_path / "host.json").write_text(json.dumps(RECORD))
    (tmp_path / "environments.json").write_text(json.dumps({"schema": 1, "runners": {"host": {"A": 1}}}))
    with pytest.raises(CannotTellError, match=r"environments.json is damaged"):
        config.load(tmp_path / "host.json")


@given(st.none() | st.lists(st.sampled_from([KEPT, LOST]), unique=True).map(tuple))
def test_a_seats_cards_are_read_back_as_they_were_stored(cards):
    stored = config.HostConfig(cards=(KEPT, LOST), seats=(config.Seat("a", "a", cards),))
    assert config.HostConfig.from_json(json.loads(json.dumps(stored.to_json()))) == stored
