"""What is decided for accounts and groups, on a made-up user database. The lab runs the commands."""

import grp
import hashlib
import os
import pwd
from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from lab import planning
from plugins.module_utils.xpuci import paths, process
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.ownership import Claim
from plugins.module_utils.xpuci.provision import account_claims, accounts, files, home, render_group, retirement
from plugins.module_utils.xpuci.spec.accounts import NO_TOKEN, Account, AccountsQuestion, Token, WantedAccounts
from plugins.module_utils.xpuci.spec.config import Seat
from plugins.module_utils.xpuci.spec.orders import EnsureAccounts
from plugins.module_utils.xpuci.spec.work import Work
from plugins.module_utils.xpuci.steps import accounts as step
from plugins.plugin_utils.plan import files as planned_files

RUNNER, UID = "gha-runner", 2**31 - 5


@dataclass
class Host:
    folder: object
    users: list = field(default_factory=list)
    groups: dict = field(default_factory=dict)
    in_use: set | None = field(default_factory=set)
    commands: list = field(default_factory=list)

    def add_user(self, name=RUNNER, comment=account_claims.COMMENT, groups=(), uid=UID):
        self.users.append(pwd.struct_passwd((name, "x", uid, uid, comment, str(self.folder), "/bin/sh")))
        for group in groups:
            self.groups[group].gr_mem.append(name)

    def add_group(self, name, gid, *members):
        self.groups[name] = grp.struct_group((name, "x", gid, list(members)))

    def run(self, argv, **_):
        self.commands.append(" ".join(argv))
        if argv[:2] == ("usermod", "--append"):
            self.groups[argv[3]].gr_mem.append(argv[4])
        if argv[:2] == ("gpasswd", "--delete"):
            self.groups[argv[3]].gr_mem.remove(argv[2])

    def groups_of(self, name=RUNNER):
        return {group.gr_name for group in self.groups.values() if name in group.gr_mem}


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    for name, gid in {"render": 109, "docker": 102, "sudo": 27, "models": 3000}.items():
        host.add_group(name, gid)
    monkeypatch.setattr(pwd, "getpwall", lambda: host.users)
    monkeypatch.setattr(pwd, "getpwnam", lambda name: {it.pw_name: it for it in host.users}[name])
    monkeypatch.setattr(pwd, "getpwuid", lambda uid: {it.pw_uid: it for it in host.users}[uid])
    monkeypatch.setattr(grp, "getgrall", lambda: list(host.groups.values()))
    monkeypatch.setattr(grp, "getgrnam", lambda name: host.groups[name])
    monkeypatch.setattr(grp, "getgrgid", lambda gid: {it.gr_gid: it for it in host.groups.values()}[gid])
    monkeypatch.setattr(os, "getgrouplist", lambda name, _: [host.groups[it].gr_gid for it in host.groups_of(name)])
    monkeypatch.setattr(process, "output", host.run)
    monkeypatch.setattr(account_claims, "seated", lambda: host.in_use)
    monkeypatch.setattr(account_claims, "registered", lambda: host.in_use)
    monkeypatch.setattr(paths, "SUDOERS", tmp_path / "sudoers")
    monkeypatch.setattr(accounts, "USERADD_DEFAULTS", tmp_path / "useradd")
    monkeypatch.setattr(files, "FILES", account_claims.Ledger("files"))
    for name in ("CRONTABS", "AT_JOBS", "LINGERING"):
        monkeypatch.setattr(retirement, name, tmp_path / name)
        (tmp_path / name).mkdir()
    return host


def account(name=RUNNER, uid=None, **more):
    return Account("xpu-01", name, uid, **more)


def ensure(*groups, user=None, **wanted):
    return accounts.ensure(WantedAccounts([user or account()], list(groups), **wanted), NO_TOKEN, lambda: None)


def survey(*groups, users=None, token="", **wanted):
    question = AccountsQuestion(
        WantedAccounts(users or [account()], list(groups), **wanted), token=Token(Token.of(token).sha256)
    )
    return accounts.survey(question, [], has_cards=False)


def texts(work):
    return [change.text for change in work.changes]


def test_the_profiles_id_does_not_renumber_render(host):
    accounts.plan(WantedAccounts([], ["render"], new_render_gid=992)).carry_out()
    assert host.commands == []


@pytest.mark.parametrize(("gid", "expected"), [(992, "--system --gid 992 render"), (3000, "--system render")])
def test_a_new_render_group_gets_the_profiles_id_if_that_is_free(host, gid, expected):
    del host.groups["render"]
    accounts.plan(WantedAccounts([], ["render"], new_render_gid=gid)).carry_out()
    assert host.commands == [f"groupadd {expected}"]


def test_a_renumbering_that_was_cut_short_still_keeps_the_members_in_the_old_id(host):
    host.add_group("render", 109, "colleague")
    render_group.IDS.claim({"render": Claim("992", "109")})
    host.add_group(render_group.KEEPER, 109)
    accounts.plan(WantedAccounts([], ["render"], render_gid=992)).carry_out()
    assert f"gpasswd --members colleague {render_group.KEEPER}" in host.commands


def test_an_explicit_id_that_is_taken_is_a_warning():
    changes = accounts.plan(WantedAccounts([], ["render"], render_gid=3000))
    assert changes.actions == []
    assert "The group models has the id 3000" in changes.warnings[0]


def test_renumbering_names_the_processes_that_have_the_earlier_id(monkeypatch, tmp_path):
    (tmp_path / "77").mkdir()
    (tmp_path / "77/status").write_text("Name:\ttrain\nUid:\t1001\t1001\t1001\t1001\nGroups:\t44 109 \n")
    monkeypatch.setattr(render_group.processes, "PROC", tmp_path)
    assert "77 (train)" in accounts.plan(WantedAccounts([], ["render"], render_gid=992)).warnings[0]


@pytest.mark.parametrize(("now", "models", "reason"), [(500, 3000, "changed the group"), (992, 109, "models now has")])
def test_an_id_is_not_given_back_over_a_later_change(host, now, models, reason):
    render_group.IDS.claim({"render": Claim("992", "109")})
    host.add_group("render", now)
    host.add_group("models", models)
    assert reason in accounts.give_back(check_mode=False).left[0]
    assert host.commands == []


CANNOT_BE = [
    (account("new", UID), [], "belongs to alice"),
    (account("toor", is_named=True), [], "must not be root"),
    (account("new"), ["no-such-group"], "no such group"),
    (account("alice"), [], "that xpuci did not create"),
    (account("alice", 1500, is_named=True), [], "does not renumber"),
    (account("models"), [], "has a group models with members"),
]


@pytest.mark.parametrize(("user", "groups", "message"), CANNOT_BE)
def test_accounts_that_cannot_be(host, user, groups, message):
    host.add_user("alice", "Alice", ["models"])
    host.add_user("toor", "", uid=0)
    with pytest.raises(XpuciError, match=message):
        ensure(*groups, user=user)
    assert host.commands == []


@pytest.mark.parametrize(("user", "_groups", "message"), [it for it in CANNOT_BE if not it[1]])
def test_the_survey_refuses_them_too(host, user, _groups, message):
    host.add_user("alice", "Alice", ["models"])
    host.add_user("toor", "", uid=0)
    assert message in survey(users=[user]).work.refusals[0]


def test_the_survey_names_every_account_that_cannot_be(host):
    host.add_user("alice", "Alice")
    host.add_user("bob", "Bob", uid=UID + 1)
    assert len(survey(users=[account("alice"), account("bob")]).work.refusals) == 2


def test_the_survey_allows_for_a_group_that_a_package_brings(host):
    found = survey("libvirt", "video")
    assert found.work.refusals == []
    assert found.missing_groups == ["libvirt"]
    assert host.commands == []


def test_a_dropped_group_is_left_and_one_that_the_admin_gave_stays(host):
    host.add_user(groups=["models"])
    ensure("docker", "sudo", "models")
    ensure("docker")
    assert host.groups_of() == {"docker", "models"}


def test_a_group_that_the_admin_gives_again_stays(host):
    host.add_user()
    ensure("sudo")
    ensure()
    host.groups["sudo"].gr_mem.append(RUNNER)
    assert ensure().changes == []


@pytest.mark.parametrize(("huggingface", "commands"), [(None, []), (False, [f"rm -- {home.TOKEN_FILE}"])])
def test_only_an_explicit_false_takes_the_token_back(host, huggingface, commands):
    host.add_user(uid=os.geteuid())
    (host.folder / home.TOKEN_FILE).write_text("hf_ours\n")
    home.TOKENS.claim({RUNNER: Claim(hashlib.sha256(b"hf_ours\n").hexdigest())})
    accounts._plan_homes(WantedAccounts([account()], huggingface=huggingface), NO_TOKEN).carry_out()
    assert host.commands == commands


def test_the_survey_changes_and_records_nothing(host):
    host.add_user()
    assert texts(survey("sudo").work) == [f"{RUNNER} joins the group sudo"]
    assert host.commands == []
    assert not account_claims.ACCOUNTS.path.exists()


def test_a_lent_account_gets_back_to_what_it_was(host):
    host.add_user("alice", "Alice", ["docker"])
    (retirement.CRONTABS / "alice").touch()
    ensure("docker", "render", user=account("alice", is_named=True))
    accounts.strip("alice")
    assert host.groups_of("alice") == {"docker"}
    assert (retirement.CRONTABS / "alice").exists()


def sudoers(*users):
    instances = [{"name": user, "user": user, "cards": 1} for user in users]
    [file] = planned_files.sudoers(
        planning.host({"runner_user_sudo": True, "actions_runner_instances": instances})
    ).files
    return file.content


def test_a_retired_account_loses_its_own_sudo_rule_only(host):
    host.add_user()
    ensure()
    others = sudoers(f"other-{RUNNER}", f"{RUNNER}-b")
    paths.SUDOERS.write_text(sudoers(f"other-{RUNNER}", RUNNER, f"{RUNNER}-b"))
    accounts.strip(RUNNER)
    assert paths.SUDOERS.read_text() == others


def test_a_retired_account_takes_nobody_elses_at_job_along(host):
    host.add_user()
    (retirement.AT_JOBS / "a0001").touch()
    accounts.strip(RUNNER)
    assert (retirement.AT_JOBS / "a0001").exists()


def test_an_account_keeps_its_rights_until_its_runner_has_moved(host):
    host.add_user()
    ensure("docker")
    host.in_use = {RUNNER}
    ensure("docker", user=account("next"))
    assert host.groups_of() == {"docker"}
    host.in_use = {"next"}
    accounts.strip_unused()
    assert host.groups_of() == set()


def test_an_account_that_a_failed_run_seated_is_retired_when_the_inventory_goes_back(host, monkeypatch):
    host.add_user()
    host.add_user("alice", "Alice", uid=UID + 1)
    host.in_use = {RUNNER}
    ensure("docker", user=account("alice", is_named=True))
    monkeypatch.setattr(account_claims, "seated", lambda: {"alice"})
    ensure("docker")
    assert host.groups_of("alice") == set()


def test_no_account_is_retired_while_the_hosts_state_is_unreadable(host):
    host.add_user()
    ensure("docker")
    host.in_use = None
    accounts.strip_unused()
    assert host.groups_of() == {"docker"}


def test_an_account_that_the_first_release_left_behind_is_retired_once(host):
    host.add_user("gha-runner-a")
    host.add_user(groups=["docker", "sudo"], uid=UID + 1)
    host.in_use = {"gha-runner-a"}
    ensure(user=account("gha-runner-a"))
    assert host.groups_of() == set()
    (retirement.CRONTABS / RUNNER).touch()
    assert ensure(user=account("gha-runner-a")).changes == []


def test_the_first_releases_account_leaves_a_group_that_is_dropped_later(host):
    host.add_user(groups=["sudo", "models"])
    host.in_use = {RUNNER}
    assert ensure("sudo").changes == []
    ensure()
    assert host.groups_of() == {"models"}


def test_an_account_that_was_lent_to_the_first_release_stays_in_service_and_keeps_its_groups(host):
    host.add_user(comment="", groups=["docker"])
    host.in_use = {RUNNER}
    ensure("docker")
    accounts.give_back(check_mode=False)
    assert host.groups_of() == {"docker"}


def test_removal_lists_what_stays_and_has_nothing_to_do_a_second_time(host):
    host.add_user(groups=["models"])
    ensure("docker")
    assert accounts.give_back(check_mode=True) == accounts.give_back(check_mode=False)
    again = accounts.give_back(check_mode=False)
    assert not again.changed
    assert str(host.folder) in again.left[0]
    assert "stays in the group models" in again.left[1]


@pytest.mark.parametrize(
    ("control_group", "found"),
    [
        ("/system.slice/cron.service", [77]),
        (f"/system.slice/docker-{'a' * 64}.scope", []),
        (f"/user.slice/user-1001.slice/user@1001.service/libpod-{'a' * 64}.scope", [77]),
    ],
)
def test_a_colleagues_container_with_the_same_uid_is_not_the_accounts(tmp_path, monkeypatch, control_group, found):
    (tmp_path / "77").mkdir()
    (tmp_path / "77/status").write_text("State:\tS\nUid:\t1001\t1001\t1001\t1001\n")
    (tmp_path / "77/cgroup").write_text(f"0::{control_group}\n")
    monkeypatch.setattr(retirement.processes, "PROC", tmp_path)
    assert retirement.processes_of(1001) == found


def test_a_new_account_is_one_line_and_its_token_another(host):
    accounts.USERADD_DEFAULTS.write_text(f"# HOME=/home\nHOME={host.folder}\n")
    found = survey("docker", "render", users=[account(uid=1500)], huggingface=True, token="hf_ours")
    assert texts(found.work) == [
        f"{RUNNER} is created as uid 1500 with a Hugging Face cache; groups: docker, render",
        f"{host.folder}/{RUNNER}/{home.TOKEN_FILE} is written",
    ]
    assert found.missing_accounts == [RUNNER]


def test_a_token_in_the_home_of_a_deleted_account_is_planned_to_be_set_aside(host):
    accounts.USERADD_DEFAULTS.write_text(f"HOME={host.folder}\n")
    (host.folder / RUNNER).mkdir()
    (host.folder / RUNNER / home.TOKEN_FILE).write_text("hf_theirs")
    assert "is set aside" in texts(survey(huggingface=True, token="hf_ours").work)[1]


@pytest.mark.parametrize(("token", "is_due"), [("hf_ours", False), (" hf_ours\n", False), ("hf_next", True)])
def test_the_survey_tells_a_changed_token_by_its_digest(host, token, is_due):
    host.add_user(uid=os.geteuid() or UID)
    ensure()
    (host.folder / home.CACHE).mkdir(parents=True)
    (host.folder / home.TOKEN_FILE).touch(0o600)
    (host.folder / home.TOKEN_FILE).write_text("hf_ours\n")
    os.chown(host.folder / home.TOKEN_FILE, os.geteuid() or UID, -1)
    assert survey(huggingface=True, token=token).work.is_due is is_due


def test_a_record_that_must_catch_up_is_a_visit_and_no_change(host):
    host.add_user()
    assert survey().work == Work(needs_visit=True)
    accounts.ensure(WantedAccounts([account()]), NO_TOKEN, quiesce=pytest.fail)
    assert survey().work == Work()


def test_jobs_are_waited_for_before_the_first_command(host):
    host.add_user()
    context = SimpleNamespace(quiesce=lambda _: lambda: host.commands.append("quiesce"))
    step.ensure(EnsureAccounts(WantedAccounts([account()], ["sudo"])), context)
    assert host.commands == ["quiesce", f"usermod --append --groups sudo {RUNNER}"]


def test_renumbering_render_disturbs_others_and_a_new_account_does_not():
    renumbering, creation = survey("render", render_gid=992).work.changes
    assert renumbering.text.startswith("render's id changes from 109 to 992")
    assert renumbering.disturbs_others
    assert not creation.disturbs_others


def test_giving_renders_id_back_disturbs_others(host):
    render_group.IDS.claim({"render": Claim("992", "109")})
    host.add_group("render", 992)
    assert survey("render").work.changes[0].disturbs_others


def test_someone_elses_group_with_the_keepers_name_is_a_refusal(host):
    host.add_group(render_group.KEEPER, 4000)
    assert "is in the way" in survey("render", render_gid=992).work.refusals[0]


def test_a_damaged_record_is_a_refusal_and_does_not_end_the_read(host):
    host.add_user()
    ensure()
    account_claims.ACCOUNTS.path.write_text("[]")
    assert "is damaged" in survey().work.refusals[0]


def test_the_survey_says_what_an_account_loses_once_its_runner_has_moved(host):
    host.add_user()
    ensure("docker")
    host.in_use = {RUNNER}
    found = survey("docker", users=[account("next")])
    assert texts(found.work) == ["next is created; groups: docker"]
    assert [change.text for change in found.once_unused] == [f"{RUNNER} leaves the group docker"]


def test_the_survey_is_of_the_account_that_a_runner_keeps_and_of_the_cards_groups(host):
    host.add_user()
    question = AccountsQuestion(WantedAccounts([account("gha-runner-a", may_keep=(RUNNER,))]), ["render"])
    found = accounts.survey(question, [Seat("xpu-01", RUNNER)], has_cards=True)
    assert texts(found.work) == [f"{RUNNER} joins the group render"]
