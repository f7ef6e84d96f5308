"""The files that the roles write, the host tool, and the smoke check."""

import base64
from dataclasses import replace

import pytest

from lab import planning
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.spec import tool_archive
from plugins.module_utils.xpuci.spec.config import HostConfig, Seat
from plugins.module_utils.xpuci.spec.facts import LastRun
from plugins.module_utils.xpuci.spec.files import RELOAD, FoundFile, digest
from plugins.module_utils.xpuci.spec.replies import FORGOTTEN_FAILURES
from plugins.plugin_utils.plan import files, smoke, tool
from plugins.plugin_utils.plan.steps import STEPS

WRITING = ("oneapi_script", "sudoers", "host_files", "job_hooks", "runner_units")


def written(host):
    return [file for name in WRITING for file in STEPS[name].order(host).files]


def test_sudo_only_on_request():
    assert files.sudoers(planning.host()).files[0].content is None
    [file] = files.sudoers(planning.host({"runner_user_sudo": True})).files
    assert file.content.endswith("\ngha-runner ALL=(ALL) NOPASSWD: ALL\n")


@pytest.mark.parametrize("sudo", [True, False])
def test_the_plan_says_in_words_that_jobs_get_sudo(sudo):
    changes = STEPS["sudoers"].work(planning.host({"runner_user_sudo": sudo})).changes
    assert any("run anything with sudo" in change.text for change in changes) is sudo


def test_someone_elses_sudoers_file_under_our_name_gets_a_note_and_stays():
    work = STEPS["sudoers"].work(planning.host(files={"/etc/sudoers.d/xpuci": FoundFile(is_foreign=True)}))
    assert work.changes == []
    assert "runner_user_sudo is off" in work.warnings[0]


def test_the_host_is_asked_about_just_the_files_that_are_planned_for_it():
    instances = [{"name": "a", "cards": 1, "environment": {"PASSWORD": "hunter2"}}, {"name": "b", "numa_node": 0}]
    last_run = LastRun(HostConfig(seats=(Seat("a", "gha-runner"),)))
    host = planning.host({"actions_runner_instances": instances, "runner_user_sudo": True}, last_run=last_run)
    assert files.to_read(host.settings) == [file.question for file in written(host)]


def test_no_diff_shows_an_environment_or_our_scripts():
    host = planning.host({"actions_runner_environment": {"PASSWORD": "hunter2"}})
    diffs = [change.diff for name in WRITING for change in STEPS[name].work(host).changes if change.diff]
    assert str(paths.HOST_CONFIG) in [diff.name for diff in diffs]
    assert "hunter2" not in str(diffs)
    assert "#!/" not in str(diffs)


@pytest.mark.parametrize(("step", "changes"), [("runner_units", [RELOAD]), ("job_hooks", [])])
def test_a_reload_that_is_owed_is_the_units_change(step, changes):
    wanted = [file for file in written(planning.host()) if file.content]
    found = {file.path: FoundFile(digest(file.content.encode()), file.mode, belongs_to_root=True) for file in wanted}
    assert STEPS[step].work(planning.host(files=found, is_reload_owed=True)).changes == changes


def test_the_tool_that_is_sent_is_the_one_that_is_compared():
    sent = tool_archive.unzipped(base64.b64decode(tool.order(planning.host()).packed))
    found = tool_archive.FoundTool(is_present=True, digest=tool_archive.digest(sent), is_sound=True)
    assert not tool.work(planning.host(tool=found)).is_due
    assert tool.work(planning.host(tool=replace(found, digest="other"))).is_due


@pytest.mark.parametrize(("images", "changes"), [([], [FORGOTTEN_FAILURES]), (["old:1"], [])])
def test_the_plan_says_when_a_failure_in_an_image_is_forgotten(images, changes):
    work = smoke.work(planning.host({"smoke_images": images}, failed_images=["old:1"]))
    assert work.changes == changes
    assert work.needs_visit
