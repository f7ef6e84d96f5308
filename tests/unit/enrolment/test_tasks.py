"""The plan and the tasks of site.yml and remove.yml, over the host's real code for runners."""

import getpass
import uuid
from base64 import b64encode
from dataclasses import replace

import pytest

from lab import acting, planning
from lab.github import API_TOKEN, ORGANISATION, REPOSITORY, RUNNER_VERSION, releases
from plugins.module_utils.xpuci import machine, paths
from plugins.module_utils.xpuci.cycle import service
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.ownership import Handback
from plugins.module_utils.xpuci.provision.runners import survey
from plugins.module_utils.xpuci.runner import folder, records
from plugins.module_utils.xpuci.spec import orders
from plugins.module_utils.xpuci.spec.facts import LastRun
from plugins.module_utils.xpuci.spec.files import FoundFile
from plugins.module_utils.xpuci.spec.lease import LeaseAnswer
from plugins.module_utils.xpuci.spec.replies import Checked, Removed
from plugins.module_utils.xpuci.spec.work import Change, Kind, Work
from plugins.plugin_utils.inventory import runners as inventory
from plugins.plugin_utils.inventory.options import CREDENTIALS

URL = f"http://github.test/{REPOSITORY}"
OURS = ("forget_original", "runners", "runners_online")
LISTENS = Checked(Work(), ["a is listening."])
RUNNER_ORDERS = (
    orders.SurveyRunners,
    orders.ForgetOriginal,
    orders.FetchRunner,
    orders.QuiesceRunners,
    orders.ChangeRunners,
)


@pytest.fixture
def stopped(monkeypatch):
    names = []
    monkeypatch.setattr(service, "not_started", lambda _: names)
    return names


@pytest.fixture
def facts(host):
    """What the other roles have left on the host."""
    files = {str(path): FoundFile("", 0o644, True) for path in (paths.HOST_CONFIG, paths.RUNNER_UNIT_TEMPLATE)}
    return {"files": files, "tool": replace(planning.host().facts.tool, digest="0" * 64)}


@pytest.fixture
def play(github, host, stopped, facts, monkeypatch, tmp_path):
    def read(order):
        runners = survey.facts(order.runners, order.runner_accounts)
        return planning.host(runners=runners, last_run=LastRun(is_copy=machine.is_copy()), **facts).facts

    acting.keep_only(monkeypatch, OURS)
    # The runner's folder must belong to an account that exists, and the tests may be run by root.
    monkeypatch.setattr(inventory, "_user", lambda text, *_: text)
    monkeypatch.setenv("GITHUB_TOKEN", API_TOKEN)
    monkeypatch.delenv("RUNNER_REGISTRATION_TOKEN", raising=False)
    boot_on_another_board()
    made = acting.play(monkeypatch, tmp_path)
    made.variables |= {
        "xpuci_profile": "mooncake-xpu",
        "runner_user_name": getpass.getuser(),
        "actions_runner_name": "a",
        "actions_runner_url": URL,
        "actions_runner_latest_release_url": github.url + releases.LATEST,
        "ansible_limit": "xpu-01",
    }
    made.replies = dict.fromkeys(RUNNER_ORDERS, host.answer) | {
        orders.ReadHost: read,
        orders.TakeLease: LeaseAnswer(None, 0),
        orders.ReleaseLease: None,
        orders.StartRunners: LISTENS,
        orders.Remove: Removed(Handback(["the unit"], ["daemon.json"], ["the home"]), []),
    }
    return made


@pytest.fixture
def provisioned(github, play):
    site(play)
    github.calls(reset=True)
    play.calls.clear()
    play.shown.clear()


def boot_on_another_board():
    (path := machine.ROOT / "sys/class/dmi/id/product_uuid").parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(uuid.uuid4()))


def site(play, **variables):
    """Return each task's result, by its module, up to the first that fails."""
    play.variables |= variables
    results = {}
    for module in ("plan", *OURS):
        arguments = {"plan": {"roles": ["actions_runner"]}, "runners_online": {"may_register": True}}.get(module, {})
        if module in ("forget_original", "runners", "runners_online"):
            # As the role's tasks do.
            arguments |= {name: play.variables[name] for name in CREDENTIALS if name in play.variables}
        results[module] = play.run(module, **arguments)
        if results[module].get("failed"):
            break
    play.run("finish")
    return results


def plan_of(play, **variables):
    play.check_mode = True
    assert site(play, **variables)["plan"] == {"changed": False}
    return " ".join(play.shown[-1].split())


def disturbing(plan):
    return plan.partition("Other users of the host would notice:")[2].partition("Other changes:")[0]


def changes_at_github(github):
    return [call for call in github.calls() if not call.startswith("GET")]


class TestPlan:
    def test_a_fresh_host_gets_a_registration_a_version_and_a_unit(self, play, stopped):
        stopped.append("a")
        plan = plan_of(play)
        assert f"a: register at {URL}" in plan
        assert f"a: install version {RUNNER_VERSION}" in plan
        assert "a: enable and start its unit" in plan
        assert disturbing(plan) == ""

    def test_it_changes_and_downloads_nothing(self, github, play):
        plan_of(play)
        assert play.orders == [orders.ReadHost]
        assert changes_at_github(github) == []

    def test_the_run_makes_the_changes_that_it_listed(self, play):
        play.check_mode = True
        planned = site(play)["runners"]["changes"]
        play.check_mode = False
        assert site(play)["runners"]["changes"] == planned

    @pytest.mark.parametrize("ephemeral", [False, True])
    def test_a_check_needs_no_credential_and_says_that_the_run_will(self, play, monkeypatch, ephemeral):
        monkeypatch.delenv("GITHUB_TOKEN")
        plan = plan_of(play, actions_runner_ephemeral=ephemeral)
        assert f"a: register at {URL}" in plan
        assert "The run itself will need a credential" in plan

    def test_a_check_with_nothing_to_register_asks_for_no_credential(self, play, provisioned, monkeypatch):
        monkeypatch.delenv("GITHUB_TOKEN")
        assert plan_of(play) == "Plan for xpu-01: nothing to change."

    def test_new_labels_wait_for_no_job_and_have_a_diff(self, play, provisioned):
        play.diff = True
        assert "none is waited for" in plan_of(play, actions_runner_labels="added")
        assert "added\n" in site(play)["runners"]["diff"][1]["after"]

    def test_taking_a_strangers_name_disturbs_others(self, github, play):
        github.add_runners(REPOSITORY, ["a"])
        plan = plan_of(play, actions_runner_replace=True)
        assert f"in place of the runner with the id {github.runner('a').id}" in disturbing(plan)

    def test_so_may_consent_to_replace_with_a_registration_token(self, play):
        plan = plan_of(play, actions_runner_replace=True, actions_runner_registration_token="token")
        assert "in place of any runner of that name" in disturbing(plan)

    def test_registering_our_own_runner_again_disturbs_nobody(self, play, provisioned):
        plan = plan_of(play, actions_runner_default_labels=False, actions_runner_replace=True)
        assert "a: register again" in plan
        assert disturbing(plan) == ""

    def test_a_take_over_disturbs_others(self, play, tmp_path):
        (old := tmp_path / "old").mkdir()
        for name in folder.IDENTITY:
            (old / name).write_text(f'{{"agentId": 5, "agentName": "a", "gitHubUrl": "{URL}"}}')
        plan = plan_of(play, actions_runner_take_over=str(old), actions_runner_registration_token="token")
        assert f"a: take over from {old}" in disturbing(plan)

    def test_a_dropped_runner_is_listed_as_a_removal(self, play, provisioned):
        assert f"remove the runner a of {URL}" in plan_of(play, actions_runner_name="b")

    def test_so_is_what_its_account_loses(self, play, provisioned, facts):
        losses = [Change(Kind.ACCOUNT, "old leaves the group docker")]
        facts["accounts"] = replace(planning.host().facts.accounts, once_unused=losses)
        assert "old leaves the group docker" in plan_of(play, actions_runner_name="b")

    def test_without_the_api_it_says_that_a_dropped_runner_stays_listed(self, play, provisioned):
        assert "a stays listed" in plan_of(play, actions_runner_name="b", actions_runner_registration_token="token")

    def test_a_new_url_names_the_one_that_is_left(self, play, provisioned):
        assert f"a: leave {URL}" in plan_of(play, actions_runner_url="http://github.test/acme/gadgets")

    def test_a_new_uid_is_known_to_cost_the_programs(self, play, provisioned):
        assert f"a: install version {RUNNER_VERSION}" in plan_of(play, runner_user_uid=4711)

    def test_a_damaged_identity_is_found(self, play, provisioned):
        folder.write_identity("a", {".runner": b64encode(b"{}").decode()})
        assert "a: restore its identity" in plan_of(play)

    def test_an_ephemeral_runner_that_had_a_job_since_the_read_is_no_stranger(self, host, play):
        site(play, actions_runner_ephemeral=True)
        read = play.replies[orders.ReadHost]
        play.replies[orders.ReadHost] = lambda order: (read(order), host.start())[0]
        assert plan_of(play) == "Plan for xpu-01: nothing to change."


class TestRefusals:
    def refusal(self, play, **variables):
        said = site(play, **variables)["plan"]["msg"]
        assert play.orders == [orders.ReadHost]
        return said

    def test_a_missing_credential(self, play, monkeypatch):
        monkeypatch.delenv("GITHUB_TOKEN")
        assert "there is no credential" in self.refusal(play)

    def test_a_wrong_token_on_a_registered_host_names_the_way_round_it(self, play, provisioned, monkeypatch):
        monkeypatch.setenv("GITHUB_TOKEN", "ghp_wrong")
        assert "a run with no credential" in self.refusal(play)
        monkeypatch.delenv("GITHUB_TOKEN")
        assert site(play)["plan"] == {"changed": False}

    def test_a_host_that_has_yet_to_register_is_told_of_no_such_way(self, play, monkeypatch):
        monkeypatch.setenv("GITHUB_TOKEN", "ghp_wrong")
        said = self.refusal(play)
        assert "wrong or has expired" in said
        assert "a run with no credential" not in said

    def test_a_taken_name(self, github, play):
        github.add_runners(REPOSITORY, ["a"])
        assert "that this host did not register" in self.refusal(play)

    def test_a_wrong_group(self, play):
        url = f"http://github.test/{ORGANISATION}"
        assert "has no runner group" in self.refusal(play, actions_runner_url=url, actions_runner_group="cpu")

    def test_a_damaged_record(self, play, provisioned):
        (paths.REGISTRATIONS / "a.json").write_text("{")
        assert "a.json" in self.refusal(play)

    def test_a_copy_that_keeps_the_originals_name_under_the_tag_smoke(self, play, provisioned):
        boot_on_another_board()
        assert "give the runner another name" in self.refusal(play, ansible_run_tags=["smoke"])

    @pytest.mark.parametrize("role", ["runner_user", "smoke", "job_cycle"])
    def test_the_role_alone_on_a_bare_host_names_those_that_it_needs_first(self, play, facts, role):
        facts.clear()
        facts["accounts"] = replace(planning.host().facts.accounts, missing_accounts=["gha-runner"])
        del play.variables["_xpuci_own_playbook"]
        assert f"needs the role {role} first" in play.run("runners")["msg"]
        assert play.orders == [orders.ReadHost]

    def test_the_role_alone_with_no_url(self, play):
        del play.variables["_xpuci_own_playbook"], play.variables["actions_runner_url"]
        assert "actions_runner_url is not set" in play.run("runners")["msg"]


class TestRun:
    def test_a_rerun_calls_the_host_only_to_see_the_runners_listen(self, play, provisioned):
        site(play)
        assert play.orders == [orders.ReadHost, orders.TakeLease, orders.StartRunners, orders.ReleaseLease]

    def test_a_rerun_asks_github_once_for_the_runners(self, github, play, provisioned):
        site(play)
        assert len(github.calls()) == 1

    def test_a_rerun_still_gives_its_advice(self, github, play):
        github.set_public()
        site(play, actions_runner_url=f"http://github.test/{ORGANISATION}")
        play.shown.clear()
        github.calls(reset=True)
        site(play)
        assert "refuses public repositories" in play.shown[0]
        assert len(github.calls()) <= 3

    def test_preflight_alone_asks_nothing_of_github(self, github, play):
        play.variables["ansible_run_tags"] = ["preflight"]
        assert play.run("plan", roles=["actions_runner"]) == {"changed": False}
        assert github.calls() == []

    def test_a_copy_forgets_its_original_before_it_registers(self, github, play, provisioned):
        boot_on_another_board()
        results = site(play, actions_runner_name="b")
        assert "copied from" in results["forget_original"]["changes"][0]
        assert records.names() == ["b"]
        assert [runner.name for runner in github.runners()] == ["a", "b"]

    def test_the_token_is_among_the_orders_secrets(self, github, play):
        site(play, actions_runner_registration_token=(token := github.registration_token()))
        [order] = [order for order, _ in play.calls if isinstance(order, orders.ChangeRunners)]
        assert list(order.secrets()) == [token]
        assert token not in repr(order)

    def test_a_failure_does_not_swallow_the_warning_that_may_be_its_cause(self, github, play):
        github.fail_next(404, "Not Found", matching="/latest", times=2)
        assert site(play, actions_runner_registration_token="token")["runners"]["failed"]
        assert "did not say which runner is the newest" in play.warnings[0]


@pytest.mark.usefixtures("provisioned")
class TestTurnedAway:
    def fail_once(self, play, meanwhile):
        def start(_):
            play.replies[orders.StartRunners] = LISTENS
            meanwhile()
            raise XpuciError("a is retrying.")

        play.replies[orders.StartRunners] = start

    def test_it_is_registered_again_and_gets_a_second_try(self, github, host, play):
        self.fail_once(play, lambda: github.delete_runner("a"))
        assert site(play)["runners_online"]["changed"]
        assert github.runner("a").id == host.record.registration.id
        assert play.orders.count(orders.StartRunners) == 2

    def test_any_other_failure_keeps_its_message(self, play):
        self.fail_once(play, lambda: None)
        assert site(play)["runners_online"]["msg"] == "a is retrying."

    def test_a_registration_that_fails_too_hides_neither_cause(self, github, play):
        self.fail_once(play, lambda: (github.delete_runner("a"), github.add_runners(REPOSITORY, ["a"])))
        first, second = site(play)["runners_online"]["msg"].splitlines()
        assert first == "a is retrying."
        assert "that this host did not register" in second

    def test_an_upgrade_registers_nothing(self, github, play):
        self.fail_once(play, lambda: github.delete_runner("a"))
        play.run("plan", roles=["actions_runner"])
        assert play.run("runners_online")["msg"] == "a is retrying."
        assert github.runners() == []


@pytest.mark.usefixtures("provisioned")
class TestRemoval:
    def test_its_summary_names_the_runner_that_went(self, github, play):
        summary = play.run("removal")["summary"]
        assert summary["removed"][0].startswith("the runner a,")
        assert summary["removed"][1:] == ["the unit"]
        assert summary["restored"] == ["daemon.json"]
        assert github.runners() == []

    def test_it_needs_its_hosts_named(self, play):
        play.variables["ansible_limit"] = "!other"
        assert "--limit xpu-01" in play.run("removal")["msg"]
        assert play.orders == []

    def test_it_asks_for_no_verdict_of_preflight(self, play):
        play.run("removal")
        assert orders.ReadHost not in play.orders

    def test_a_check_only_looks_and_says_what_would_go(self, github, play):
        play.check_mode = True
        summary = play.run("removal")["summary"]
        assert summary["would remove"][0].startswith("the runner a,")
        assert summary["would give back"] == ["daemon.json"]
        assert play.orders == [orders.SurveyRunners, orders.Remove]
        assert github.runner("a")

    def test_a_runner_that_stays_at_github_is_listed_once_as_left(self, play, monkeypatch):
        monkeypatch.delenv("GITHUB_TOKEN")
        stays, home = play.run("removal")["summary"]["left"]
        assert stays.startswith("a stays listed")
        assert home == "the home"

    def test_a_step_that_failed_fails_the_task(self, play):
        play.replies[orders.Remove] = replace(play.replies[orders.Remove], failures=["The group is locked."])
        assert play.run("removal")["msg"].startswith("The group is locked.\nThe removal is not finished")


def surely_accepted(play):
    [start] = [order for order, _ in play.calls if isinstance(order, orders.StartRunners)]
    return start.surely_accepted


def test_a_runner_that_gets_the_release_that_github_offers_cannot_be_retired(play):
    site(play)
    assert surely_accepted(play) == ["a"]


def test_one_whose_release_comes_from_a_list_that_may_be_stale_can(github, play):
    github.set_download_fields(sha256_checksum=None)
    site(play)
    assert surely_accepted(play) == []


def test_so_can_one_that_keeps_its_release(provisioned, play):
    site(play)
    assert surely_accepted(play) == []
