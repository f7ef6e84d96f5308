"""What a check by anyone does to a card's health record."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cycle import gate
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.findings import Check
from plugins.module_utils.xpuci.health import moves, record, requests, standing, verdict
from plugins.module_utils.xpuci.spec import checks
from plugins.module_utils.xpuci.spec.levels import Level


@pytest.fixture
def bad_memory(host):
    """The first card has failed the full level, and has been mended since."""
    host.broken[host.A] = checks.MEMORY
    host.smoke("full")
    host.broken.clear()
    return host


def test_a_failure_keeps_only_its_card_out(bad_memory):
    assert bad_memory.owed() == {bad_memory.A: "full"}


@pytest.mark.parametrize("level", ["quick", "standard"])
def test_a_pass_at_a_lower_level_clears_nothing_and_says_so(bad_memory, level):
    last = bad_memory.smoke(level).findings[-1]
    assert bad_memory.owed() == {bad_memory.A: "full"}
    assert "--level full" in last.remedy


@pytest.mark.parametrize("level", ["standard", "full"])
def test_a_pass_at_the_same_or_a_higher_level_clears_a_failure(host, level):
    host.broken[host.A] = checks.PEER
    host.smoke("standard")
    host.broken.clear()
    host.smoke(level)
    assert host.owed() == {}


def test_a_pass_cuts_the_runners_back_off_short(bad_memory):
    bad_memory.smoke("full")
    assert paths.recheck_request("one").exists()


def test_a_later_failure_at_a_lower_level_does_not_lower_what_is_owed(host):
    host.broken[host.A] = checks.KERNEL
    host.smoke("full")
    host.smoke("quick")
    assert host.owed() == {host.A: "full"}


def test_a_mended_card_is_cleared_although_its_neighbour_now_fails(bad_memory):
    bad_memory.broken[bad_memory.B] = checks.MEMORY
    bad_memory.smoke("full")
    assert bad_memory.owed() == {bad_memory.B: "full"}


def test_a_failure_that_names_no_card_keeps_all_of_the_runners_cards_out(host):
    host.extra = [checks.TOGETHER.failed("They work only alone.", remedy="Change the runtime.")]
    host.smoke("standard")
    assert host.owed() == {host.A: "standard", host.B: "standard"}


@pytest.mark.parametrize(("cause", "remedy"), [("access.user", "Mend the cause."), ("host.docker", "Mend it.")])
def test_the_record_has_the_doctors_remedy_where_that_explains_the_failure(host, cause, remedy):
    host.extra = [Check(cause, "").failed("The cause.", remedy="Mend the cause.")]
    host.broken[host.A] = checks.KERNEL
    host.smoke("quick")
    assert [fault.remedy for fault in record.read(host.A).faults] == [remedy]


def test_a_cause_in_the_checks_own_words_is_said_once(host):
    host.extra = [
        check.failed("It is gone.", remedy="", device=host.A) for check in (Check("card.x", ""), checks.COUNT)
    ]
    host.smoke("quick")
    assert [fault.summary for fault in record.read(host.A).faults] == ["It is gone."]


def test_a_memory_test_of_part_of_the_card_clears_no_bad_memory(bad_memory):
    bad_memory.extra = [checks.MEMORY.warned("Only a part was tested.", remedy="Stop it.", device=bad_memory.A)]
    bad_memory.smoke("full")
    assert bad_memory.owed() == {bad_memory.A: "full"}


def test_a_run_that_left_a_cards_speed_out_clears_no_failure_of_that_check(host):
    host.extra = [checks.SPEED.failed("It hung.", remedy="Mend it.", device=host.A)]
    host.smoke("full")
    host.extra = [checks.SPEED.warned("It is occupied.", remedy="Stop it.", device=host.A)]
    host.smoke("full")
    assert host.owed() == {host.A: "full"}


def test_a_check_that_could_not_run_clears_nothing_and_blames_no_card(bad_memory):
    bad_memory.cannot_run = True
    bad_memory.extra = [Check("host.disk", "").failed("The disk is full.", remedy="Free it.")]
    bad_memory.smoke("full")
    assert bad_memory.owed() == {bad_memory.A: "full"}


def test_a_run_that_broke_off_records_its_failures_and_clears_nothing(bad_memory):
    bad_memory.broken[bad_memory.B] = checks.SYCL
    bad_memory.smoke("full", "mistyped")
    assert bad_memory.owed() == {bad_memory.A: "full", bad_memory.B: "full"}


def test_the_record_follows_the_card_to_another_runner(bad_memory):
    host = bad_memory
    host.seat(one=(host.B,), two=(host.A, host.C))
    host.listen("one")
    with pytest.raises(XpuciError, match=f"{host.A} is wrong"):
        host.listen("two")


def test_a_card_that_was_taken_out_stops_no_runner_and_still_owes_its_level_when_it_is_back(bad_memory):
    host = bad_memory
    host.seat(one=(host.B,))
    host.listen("one")
    host.seat(one=(host.A, host.B))
    assert host.owed() == {host.A: "full"}


@pytest.mark.parametrize("cards", [("0000:7b:00.0", "0000:3b:00.0"), ("0000:3b:00.0", "0000:7b:00.0")])
def test_a_card_that_failed_gets_no_job_under_another_address(bad_memory, cards):
    host = bad_memory
    host.seat(one=cards[:1], two=(cards[1], host.C))
    host.broken[cards[0]] = checks.MEMORY
    host.smoke("standard")
    with pytest.raises(XpuciError, match="--level full"):
        host.listen("one")


def test_a_card_that_failed_gets_no_job_after_it_has_changed_places_with_a_good_one(bad_memory):
    host = bad_memory
    moves.SEEN_SINCE_BOOT.unlink(missing_ok=True)
    host.broken[host.C] = checks.MEMORY
    host.smoke("full", runner="one")
    with pytest.raises(XpuciError, match="--level full"):
        host.listen("two")


def test_a_card_that_was_taken_out_for_good_costs_no_check_at_each_boot(bad_memory):
    host = bad_memory
    host.seat(one=(host.B,))
    moves.SEEN_SINCE_BOOT.unlink(missing_ok=True)
    host.listen("one")
    assert host.levels[-1] == "quick"


def test_the_cards_owe_that_level_only_once_after_a_move(bad_memory):
    host = bad_memory
    host.seat(one=("0000:7b:00.0",), two=(host.B, host.C))
    host.levels.clear()
    host.listen("one")
    host.listen("one")
    assert host.levels == ["full", "quick"]


def test_cards_that_never_failed_owe_nothing_after_a_move(host):
    host.seat(one=("0000:7b:00.0",), two=(host.B, host.C))
    host.listen("one")
    assert host.levels == ["quick"]


@pytest.fixture
def bad_cores(host):
    """Each runner of a host without cards has cores, memory and an environment of its own."""
    host.seat(one=None, two=None)
    host.broken[None] = checks.SYCL
    host.smoke("full", runner="one")
    host.broken.clear()
    return host


def test_one_runners_failure_on_the_cpu_does_not_send_its_neighbour_away(bad_cores):
    runner = bad_cores.runner("two")
    assert gate.is_open(runner.host, runner.seat)


def test_a_neighbours_pass_on_the_cpu_does_not_clear_a_runners_failure(bad_cores):
    bad_cores.smoke("full", runner="two")
    runner = bad_cores.runner("one")
    assert not gate.is_open(runner.host, runner.seat)


def test_one_runners_lost_numa_node_does_not_stop_the_others(host):
    host.seat(one=None, two=None)
    host.extra = [checks.NUMA.failed("The node is gone.", remedy="Restore it.")]
    host.smoke("standard")
    assert host.owed() == {}


@pytest.fixture
def bad_image(host):
    host.broken[host.A] = "jobs"
    host.smoke("quick", "other", "jobs")
    host.broken.clear()
    return host


def test_a_failure_in_an_image_is_cleared_only_in_that_image(bad_image):
    bad_image.smoke("full", "other")
    assert list(bad_image.owed()) == [bad_image.A]
    bad_image.smoke("quick", "jobs")
    assert bad_image.owed() == {}


@pytest.mark.parametrize(("listed", "is_out"), [(["jobs"], True), (["other"], False)])
def test_a_failure_is_forgotten_in_an_image_that_the_inventory_does_not_list(bad_image, listed, is_out):
    verdict.forget_images(keep=listed)
    assert bool(bad_image.owed()) is is_out


def test_forgetting_images_keeps_every_other_failure(bad_memory):
    assert not verdict.forget_images(keep=[])
    assert bad_memory.owed() == {bad_memory.A: "full"}


def test_a_mistyped_image_marks_no_card(host):
    host.smoke("standard", "mistyped")
    assert host.owed() == {}


def test_a_waiver_releases_a_card_until_it_is_dropped(bad_memory):
    bad_memory.waive(checks.MEMORY)
    assert bad_memory.owed() == {}
    bad_memory.smoke("full")
    bad_memory.waive()
    assert bad_memory.owed() == {bad_memory.A: "full"}


def test_a_waiver_does_not_release_a_card_that_also_failed_another_check(bad_memory):
    bad_memory.broken[bad_memory.A] = checks.SYCL
    bad_memory.smoke("full")
    bad_memory.waive(checks.SYCL)
    assert bad_memory.owed() == {bad_memory.A: "full"}


def test_the_basic_kernel_of_a_card_is_never_waived(host):
    host.broken[host.A] = checks.KERNEL
    host.smoke("quick")
    host.waive(checks.KERNEL)
    assert host.owed() == {host.A: "quick"}


def test_the_basic_kernel_of_the_cpu_is_never_waived(host):
    host.seat(one=None)
    host.waive(checks.SYCL)
    host.broken[None] = checks.SYCL
    host.smoke("standard")
    assert host.owed() == {"cpu-one": "standard"}


def as_user(host, level):
    host.euid = 1000
    host.smoke(level)
    host.euid = 0


def with_odd_timeout(host, level):
    host.smoke(level, timeout=0.01)


def with_odd_count(host, level):
    host.smoke(level, expected=9)


untrusted = pytest.mark.parametrize("smoke", [as_user, with_odd_timeout, with_odd_count])


@untrusted
def test_a_failure_that_root_cannot_trust_keeps_the_card_out_until_roots_own_check_passes(host, smoke):
    host.broken[host.A] = checks.MEMORY
    smoke(host, "full")
    host.broken.clear()
    assert record.read(host.A) == record.HealthRecord()
    host.smoke("standard")
    assert host.owed() == {host.A: "full"}
    host.listen()
    assert host.levels[-1] == "full"
    assert host.owed() == {}


@untrusted
def test_a_pass_that_root_cannot_trust_clears_nothing(bad_memory, smoke):
    smoke(bad_memory, "full")
    assert bad_memory.owed() == {bad_memory.A: "full"}


def test_a_request_outlasts_a_check_that_could_not_run(host):
    requests.leave([host.A], Level.FULL)
    host.cannot_run = True
    with pytest.raises(XpuciError, match="could not run"):
        host.listen()
    assert host.owed() == {host.A: "full"}


def test_a_request_that_is_a_link_is_removed_and_never_followed(host, tmp_path):
    (kept := tmp_path / "kept").mkdir()
    (kept / "file").write_text("theirs")
    (requests.FOLDER / f"{host.A}.full").symlink_to(kept)
    host.listen()
    assert list(requests.FOLDER.iterdir()) == []
    assert (kept / "file").read_text() == "theirs"


def test_root_deletes_nothing_in_a_folder_that_someone_has_given_a_requests_name(host):
    (folder := requests.FOLDER / f"{host.A}.full").mkdir()
    (folder / "file").write_text("theirs")
    host.listen()
    assert host.owed() == {}
    assert [path.read_text() for path in requests.FOLDER.glob("*/file")] == ["theirs"]


def test_any_other_name_is_no_request(host):
    for name in (f"{host.A}.deep", "0000:ff:00.0.full", "full"):
        (requests.FOLDER / name).touch()
    assert host.owed() == {}


def test_the_check_before_a_job_does_not_rewrite_a_clear_record(host):
    before = (record.FOLDER / f"{host.A}.json").stat().st_ino
    host.checkpoint().for_job()
    assert (record.FOLDER / f"{host.A}.json").stat().st_ino == before


@pytest.mark.parametrize("content", ["{", '{"schema": 1, "faults": [3]}', '{"schema": 2}'])
def test_a_record_that_cannot_be_read_is_left_alone_and_keeps_the_runner_offline(host, content):
    (path := record.FOLDER / f"{host.A}.json").write_text(content)
    assert host.smoke("full").status == "unknown"
    with pytest.raises(XpuciError, match="left as it is"):
        host.listen()
    assert path.read_text() == content


def test_a_failure_that_cannot_be_recorded_is_left_as_a_request(host):
    (path := record.FOLDER / f"{host.A}.json").write_text("{")
    host.broken[host.A] = checks.MEMORY
    host.smoke("full")
    path.unlink()
    assert host.owed() == {host.A: "full"}


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["full", "x"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["check", "level", "since"]), inner),
    max_leaves=6,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(faults=JSON, requested=JSON)
def test_only_an_empty_record_makes_a_card_fit(host, faults, requested):
    (record.FOLDER / f"{host.A}.json").write_text(json.dumps({"schema": 1, "faults": faults, "requested": requested}))
    [card] = standing.of("one", [host.A], ())
    assert card.is_fit is (faults == [] and requested is None)
