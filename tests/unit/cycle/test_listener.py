"""Reading the listener's output and files. The lines are those in the source of actions/runner."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.xpuci.cycle import offers, self_update
from plugins.module_utils.xpuci.cycle.hook_watch import WorkerLog
from plugins.module_utils.xpuci.cycle.listener_log import ListenerLog
from plugins.module_utils.xpuci.cycle.state import RunnerRecord

STAMP = "2026-12-27 10:00:00Z"
NOW = datetime(2026, 12, 27, 10, tzinfo=UTC).timestamp()
LISTENING = ["Current runner version: '2.336.0'", f"{STAMP}: Listening for Jobs"]
ERROR = f"{STAMP}: Runner connect error: Service Unavailable. Retrying until reconnected."
DOWNLOAD = ["Runner update in progress, do not shutdown runner.", "Downloading 2.337.0 runner"]
INSTALL = ["Waiting for current job finish running.", "Generate and execute update script."]
WILL_EXIT = "Runner will exit shortly for update, should be back online within 10 seconds."
FINISHED = "Runner update process finished."


def heard(*lines):
    said = ListenerLog()
    for line in lines:
        said.add(line)
    return said


@given(st.text(max_size=30).filter(str.isprintable) | st.sampled_from([*DOWNLOAD, "Not configured", ERROR]))
def test_a_jobs_name_cannot_pass_for_the_listeners_words(name):
    said = heard(
        *LISTENING, f"{STAMP}: Running job: {name}", name, f"{STAMP}: Job {name} completed with result: Failed"
    )
    assert said.job == name.strip()
    assert said.result == "failed"
    assert not said.updating
    assert not said.lost_contact
    assert said.diagnosis == ""


def test_only_an_error_after_listening_is_one_that_it_never_takes_back():
    assert heard(*LISTENING, ERROR).lost_contact
    assert not heard(ERROR).lost_contact
    assert not heard(ERROR, f"{STAMP}: Runner reconnected.", *LISTENING).lost_contact


@pytest.mark.parametrize(
    ("lines", "error"),
    [
        ([*DOWNLOAD, "Runner update failed: No route.", FINISHED], "No route."),
        ([*DOWNLOAD, FINISHED, "An error occurred: No route."], "No route."),
        ([*DOWNLOAD, *INSTALL, FINISHED], "no reason given"),
        ([*DOWNLOAD, "Runner update failed: No route.", FINISHED, *DOWNLOAD], "No route."),
        ([*DOWNLOAD, *INSTALL, WILL_EXIT, FINISHED], ""),
        ([FINISHED], ""),
        ([FINISHED, "An error occurred: No route."], ""),
    ],
)
def test_a_failed_update_is_heard_in_old_and_new_words(lines, error):
    assert heard(*LISTENING, *lines).update_error == error


def test_a_failed_update_is_remembered_until_another_version_runs():
    record = RunnerRecord()
    self_update.note(record, heard(*LISTENING, *DOWNLOAD, "Runner update failed: No route.", FINISHED))
    self_update.note(record, heard())
    self_update.note(record, heard(*LISTENING))
    assert record.update_failure == "The runner could not update itself: No route."
    self_update.note(record, heard("Current runner version: '2.337.0'"))
    assert record.update_failure is None


@pytest.mark.parametrize(
    ("age", "logged", "fetching"),
    [
        (5, "09:59:00Z INFO Runner] Skipping message Job.", True),
        (500, "10:01:40Z WARN RunServer] Back off 7 seconds before next retry. 4 attempt left.", True),
        (700, "09:59:00Z INFO Runner] Skipping message Job.", False),
        (5, "10:00:01Z INFO Runner] Skipping message Job.", False),
        (5, "10:00:01Z INFO Runner] Skip message deletion for job request message '7'.", False),
        (5, "10:00:00Z INFO Runner] Skipping message Job.", True),
        (100, "10:00:00Z INFO Runner] Skipping message Job.", False),
    ],
)
def test_a_job_that_is_being_fetched_is_seen(age, logged, fetching):
    timings = "MessageReceived_RunnerJobRequest:2026-12-27T10:00:00.1234567Z\n"
    assert offers.is_fetching(timings, f"[2026-12-27 {logged}", NOW + age) is fetching


def test_timings_that_cannot_be_read_do_not_mean_that_no_job_is_coming():
    log = f"[{STAMP} INFO RunServer] EstablishVssConnection"
    assert offers.is_fetching(None, log, NOW + 5)
    assert not offers.is_fetching(None, log, NOW + 100)


def test_the_worker_is_known_to_have_its_job_only_once_it_can_be_stopped_in_good_order():
    log = WorkerLog()
    log.add(f"[{STAMP} INFO Worker] Waiting to receive the job message from the channel.\n".encode())
    assert not log.has_job
    log.add(f"[{STAMP} INFO Worker] Listening for cancel message from the channel.\n".encode())
    assert log.has_job


HOOK = "StepsRunner] Processing step: DisplayName='Set up runner'"
RESULT = "StepsRunner] Step result: Failed"
SHUTDOWN = "HostContext] Runner will be shutdown for UserCancelled"


@pytest.mark.parametrize(
    ("lines", "past"),
    [
        ([HOOK], False),
        ([HOOK, RESULT], True),
        ([HOOK, SHUTDOWN, RESULT], False),
        ([SHUTDOWN, HOOK, RESULT], True),
        ([HOOK, f"Worker] Job message: [{STAMP} INFO {RESULT}"], False),
    ],
)
@given(size=st.integers(1, 200))
def test_the_end_of_the_hooks_step_is_seen_however_the_log_is_cut(lines, past, size):
    text = "".join(f"[{STAMP} INFO {line}\n" for line in lines).encode()
    log = WorkerLog()
    for start in range(0, len(text), size):
        log.add(text[start : start + size])
    assert log.is_past_hook is past
