"""A real daemon.json under an engine that only notes what is asked of it. The lab tries the real engine."""

import json
import math
from dataclasses import dataclass, field, replace
from types import SimpleNamespace

import pytest

from plugins.module_utils.xpuci import ownership, packages, process
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.provision import daemon_file, docker_engine, docker_setup, package_claims
from plugins.module_utils.xpuci.provision.docker_engine import Container, Engine
from plugins.module_utils.xpuci.spec import source_entries
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.module_utils.xpuci.spec.orders import ConfigureDocker, InstallSoftware
from plugins.module_utils.xpuci.spec.work import Kind, Work
from plugins.module_utils.xpuci.steps import docker, software

PROXY = {"proxies": {"http-proxy": "http://me:hunter2@proxy.example"}}
CLAIM_START = docker_engine.claim_start
THEIRS = (Container("training"),)
LONG_AGO = 1.0


@dataclass
class Docker:
    engine: Engine
    restarts: int = 0
    failing_restarts: int = 0
    # Whether live-restore was on in the file at each start.
    starts_with: list = field(default_factory=list)

    def use(self, **facts):
        self.engine = replace(self.engine, **facts)

    def reload(self, live_restore):
        self.use(live_restore=settings().get("live-restore", self.engine.live_restore))
        assert self.engine.live_restore == live_restore

    def restart(self):
        self.restarts += 1
        if self.restarts <= self.failing_restarts:
            raise XpuciError(f"Docker does not start: {json.dumps(settings())}")
        self.use(invocation=str(self.restarts), live_restore=settings().get("live-restore", False))
        self.starts_with.append(self.engine.live_restore)


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(daemon_file, "PATH", tmp_path / "daemon.json")
    return daemon_file.PATH


@pytest.fixture(autouse=True)
def host(monkeypatch, tmp_path):
    host = Docker(Engine(is_running=True, invocation="0", started_at=math.inf))
    monkeypatch.setattr(package_claims, "recorded_sets", list)
    monkeypatch.setattr(docker_engine, "look", lambda: host.engine)
    monkeypatch.setattr(docker_engine, "reload", host.reload)
    monkeypatch.setattr(docker_engine, "restart", host.restart)
    monkeypatch.setattr(docker_engine, "claim_start", lambda: None)
    monkeypatch.setattr(docker_engine, "is_installed", lambda: False)
    monkeypatch.setattr(docker_engine, "require_unmasked", lambda: None)
    monkeypatch.setattr(docker_engine, "_unit", lambda *_: True)
    monkeypatch.setattr(docker_setup, "_TRACES_OF_AN_ENGINE", [tmp_path / "docker.service.d"])
    monkeypatch.setattr(docker_setup, "_CONTAINERS", tmp_path / "containers")
    monkeypatch.setattr(source_entries, "APT", tmp_path / "apt")
    return host


def settings():
    return daemon_file.read()[1]


def preview(explicit=None, is_used=True, present=()):
    return docker.preview(ConfigureDocker(is_used, explicit or {}), Installed(dict.fromkeys(present, "28.1")))


def configure(explicit=None):
    return docker_setup.configure(explicit or {}, lambda: None)


def test_defaults_fill_in_only_what_the_admins_file_lacks(path):
    path.write_text('{"live-restore": false, "log-opts": {"max-size": "1g"}}')
    configure()
    assert settings() == {
        "live-restore": False,
        "log-opts": {"max-size": "1g", "max-file": "3"},
        "features": {"cdi": True},
    }


def test_an_engine_that_others_use_gets_no_log_rotation(host):
    host.use(foreign=THEIRS)
    configure()
    assert "log-opts" not in settings()


def test_one_log_option_from_the_inventory_brings_no_other_in_the_next_run(host):
    host.use(foreign=THEIRS, live_restore=True)
    configure({"log-opts": {"max-size": "20m"}})
    assert not configure({"log-opts": {"max-size": "20m"}}).changes
    assert settings()["log-opts"] == {"max-size": "20m"}


def test_log_rotation_stays_when_others_come_later(host):
    configure()
    host.use(foreign=THEIRS)
    assert not configure().changes


def test_a_default_that_the_admin_has_changed_since_is_theirs(path):
    configure()
    path.write_text(json.dumps(settings() | {"live-restore": False}))
    assert not configure().changes


def test_a_dropped_option_gets_the_admins_value_again_or_goes(path):
    path.write_text('{"mtu": 1400, "log-opts": {"tag": "theirs"}}')
    configure()
    before = settings()
    configure({"mtu": 9000, "log-opts": {"tag": "ours", "compress": "true"}, **PROXY})
    configure({"mtu": 8000})
    configure()
    assert settings() == before


def test_the_value_to_give_back_is_the_admins_latest(path):
    path.write_text('{"mtu": 1400}')
    configure({"mtu": 9000})
    path.write_text(json.dumps(settings() | {"mtu": 1450}))
    configure({"mtu": 9000})
    configure()
    assert settings()["mtu"] == 1450


def test_a_preview_writes_nothing(path):
    assert preview(PROXY).settings.changes
    assert not path.exists()
    assert not ownership.FOLDER.exists()


def test_a_file_that_gets_a_password_is_roots_alone(path):
    configure(PROXY)
    assert path.stat().st_mode & 0o777 == 0o600


def test_removal_gives_back_the_text_the_mode_and_the_link(path):
    text, target = '\ufeff{ "mtu":1400,\r\n\t"features": {} }', path.with_name("managed.json")
    target.write_bytes(text.encode())
    target.chmod(0o664)
    path.symlink_to(target)
    configure({"mtu": 9000, **PROXY})
    docker_setup.give_back(check_mode=False)
    assert path.is_symlink()
    assert target.read_bytes() == text.encode()
    assert target.stat().st_mode & 0o777 == 0o664


def test_removal_deletes_a_file_that_xpuci_created(path):
    configure(PROXY)
    docker_setup.give_back(check_mode=False)
    assert not path.exists()
    assert not docker_setup.give_back(check_mode=False).changed


def test_removal_keeps_and_lists_what_the_admin_has_changed_since(path):
    configure()
    path.write_text(json.dumps(settings() | {"live-restore": False, "debug": True}))
    [left] = docker_setup.give_back(check_mode=False).left
    assert settings() == {"live-restore": False, "debug": True}
    assert left.startswith("live-restore in")


def test_removal_in_check_mode_changes_nothing(path):
    configure()
    before = path.read_text()
    assert docker_setup.give_back(check_mode=True).changed
    assert path.read_text() == before


@pytest.mark.parametrize(("foreign", "restarts"), [((), 1), (THEIRS, 0)])
def test_a_check_of_the_removal_says_whether_docker_is_restarted(host, foreign, restarts):
    configure()
    host.use(foreign=foreign)
    before = host.restarts
    assert sum("is restarted" in line for line in docker_setup.give_back(check_mode=True).restored) == restarts
    docker_setup.give_back(check_mode=False)
    assert host.restarts - before == restarts


def test_settings_with_no_record_are_left_and_listed(path):
    configure()
    for record in ownership.FOLDER.iterdir():
        record.unlink()
    assert "no record shows" in docker_setup.give_back(check_mode=False).left[0]
    assert settings()["live-restore"]


def test_removal_switches_live_restore_off_with_no_restart_under_containers(host):
    configure()
    host.use(foreign=THEIRS)
    [note] = docker_setup.give_back(check_mode=False).left
    assert host.restarts == 1
    assert not host.engine.live_restore
    assert "is not restarted" in note


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ('{"live-restore": false}', {"foreign": THEIRS}),
        ("{}", {"in_swarm": True}),
        ("{}", {"foreign": (Container("shell", has_client=True),)}),
    ],
)
def test_a_default_waits_while_a_restart_would_harm_someone(path, host, text, facts):
    path.write_text(text)
    host.use(**facts)
    configure()
    again = configure()
    assert host.restarts == 0
    assert not again.changes
    assert "features.cdi" in again.warnings[0]


def test_a_restart_that_is_owed_is_made_once_docker_is_free(path, host):
    path.write_text('{"live-restore": false}')
    host.use(foreign=THEIRS)
    configure()
    host.use(foreign=())
    configure()
    configure()
    assert host.restarts == 1


def test_the_admins_own_restart_settles_it(path, host):
    path.write_text('{"live-restore": false}')
    host.use(foreign=THEIRS)
    configure()
    host.restart()
    assert configure().warnings == []


@pytest.mark.parametrize("explicit", [{"live-restore": False, **PROXY}, {"data-root": "/big"}, {"bip": "10.0.0.1/24"}])
def test_a_wish_that_would_stop_containers_is_refused_before_the_drain(path, host, explicit):
    host.use(foreign=THEIRS)
    with pytest.raises(XpuciError, match=r"would stop containers that are not xpuci's \(training\)"):
        docker_setup.configure(explicit, pytest.fail)
    assert not path.exists()


def test_a_container_that_starts_during_the_drain_counts(host):
    docker_setup.configure({"live-restore": False}, lambda: host.use(foreign=THEIRS))
    assert host.restarts == 0


def test_a_wish_that_a_reload_applies_needs_no_restart(host):
    configure({"live-restore": False})
    host.use(foreign=THEIRS)
    assert configure({"live-restore": False, "registry-mirrors": ["https://mirror.example"]}).warnings == []
    assert host.restarts == 1


def test_live_restore_is_refused_on_a_swarm_node(host):
    host.use(in_swarm=True)
    with pytest.raises(XpuciError, match="swarm node"):
        configure({"live-restore": True})


def test_an_engine_that_reads_another_file_gets_no_defaults_and_no_options(host):
    host.use(arguments=("--config-file=/srv/docker.json",))
    assert not configure().changes
    with pytest.raises(XpuciError, match="another --config-file"):
        configure({"debug": True})


def test_a_failed_start_is_undone_with_no_secret_shown_and_no_container_lost(path, host):
    path.write_text('{"debug":true}')
    host.use(foreign=THEIRS)
    host.failing_restarts, mode = 1, path.stat().st_mode
    with pytest.raises(XpuciError, match="has the old ones again") as failure:
        configure(PROXY)
    assert "hunter2" not in str(failure.value)
    assert path.read_text() == '{"debug":true}'
    assert path.stat().st_mode == mode
    assert host.starts_with == [True]
    assert not host.engine.live_restore
    assert docker_setup.VALUES.read() == {}


@pytest.mark.parametrize("content", [b"{", b"[]", b'[["a", 1]]', b"\xff"])
def test_a_file_that_is_no_json_object_is_left(path, content):
    path.write_bytes(content)
    with pytest.raises(XpuciError, match="It was left as it is"):
        configure()


def require_harmless(wanted, present):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(packages, "require_installed", lambda: present)
        software._engine_start(InstallSoftware(wanted))


def installed(*names):
    return packages.parse("".join(f"Package: {it}\nStatus: install ok installed\nVersion: 28.1\n\n" for it in names))


@pytest.mark.parametrize("rival", ["docker.io", "containerd", "podman-docker"])
def test_dockers_packages_displace_nobody_elses(rival):
    with pytest.raises(XpuciError, match=f"would remove {rival},"):
        require_harmless({"docker-ce": "", "containerd.io": ""}, installed(rival))


def test_only_a_new_version_is_refused_under_containers(host):
    host.use(foreign=THEIRS, live_restore=True)
    require_harmless({"docker-ce": "28"}, installed("docker-ce"))
    with pytest.raises(XpuciError, match="would restart Docker under containers"):
        require_harmless({"docker-ce": "29"}, installed("docker-ce"))


@pytest.mark.parametrize(
    ("true_answers", "commands", "claims"),
    [
        ({"is-active docker.socket", "is-enabled docker.socket"}, [], set()),
        ({"is-enabled docker.service"}, ["start"], set()),
        (set(), ["start", "enable"], {"started", "enabled"}),
    ],
)
def test_an_engine_is_started_and_enabled_only_as_far_as_needed(monkeypatch, true_answers, commands, claims):
    asked = []
    monkeypatch.setattr(docker_engine, "claim_start", CLAIM_START)
    monkeypatch.setattr(docker_engine, "_unit", lambda *words: " ".join(words) in true_answers)
    monkeypatch.setattr(docker_engine, "restart", lambda: asked.append("start"))
    monkeypatch.setattr(docker_engine, "systemctl", lambda verb, _: asked.append(verb))
    docker_engine.keep_available()
    assert asked == commands
    assert docker_engine.UNITS.read().keys() == claims


def test_a_default_waits_for_someones_build_or_pull(host):
    host.use(commands=("docker pull (pid 7)",))
    assert "cut off docker pull (pid 7)" in configure().warnings[0]
    assert host.restarts == 0


def test_dockers_packages_wait_for_someones_build_or_pull(host):
    host.use(commands=("docker build (pid 7)",))
    with pytest.raises(XpuciError, match=r"would restart Docker under docker build \(pid 7\)"):
        require_harmless({"docker-ce": "29"}, installed("docker-ce"))


def inspected(status="running", labels=None, policy="no", exit_code=0, restarts=0, most_restarts=0):
    restart_policy = {"Name": policy, "MaximumRetryCount": most_restarts}
    return json.dumps(["/theirs", labels, False, None, status, exit_code, restart_policy, restarts])


@pytest.mark.parametrize(
    ("facts", "found"),
    [
        ({}, Container("theirs")),
        ({"status": "paused"}, Container("theirs")),
        ({"labels": {"xpuci.runner": "one"}}, None),
        # An image that a job committed passes this on.
        ({"labels": {"xpuci.runner": ""}}, Container("theirs")),
        ({"status": "created", "policy": "always"}, None),
        ({"status": "exited", "policy": "always"}, Container("theirs", is_stopped=True)),
        ({"status": "exited", "policy": "unless-stopped", "exit_code": 137}, None),
        ({"status": "exited", "policy": "on-failure"}, None),
        ({"status": "exited", "policy": "on-failure", "exit_code": 137}, Container("theirs", is_stopped=True)),
        ({"status": "exited", "policy": "on-failure", "exit_code": 1, "restarts": 3, "most_restarts": 3}, None),
    ],
)
def test_a_container_counts_if_it_is_no_jobs_and_a_restart_would_stop_or_start_it(facts, found):
    assert docker_engine.foreign_container(inspected(**facts)) == found


def test_a_default_waits_while_a_restart_would_start_a_container_that_someone_stopped(host):
    host.use(foreign=(Container("training", is_stopped=True),))
    assert "would start the stopped container training" in configure().warnings[0]
    assert host.restarts == 0


@pytest.mark.parametrize(
    ("text", "facts"), [('{"data-root": "/big"}', {}), ("{}", {"root": "/big"}), ('{"bip": "10.0.0.1/24"}', {})]
)
def test_defaults_wait_for_as_long_as_docker_has_not_loaded_someones_edit(path, host, text, facts):
    host.use(started_at=LONG_AGO, **facts)
    path.write_text(text)
    configure()
    assert "has been edited since Docker started" in configure().warnings[0]
    assert host.restarts == 0


def test_nobody_is_told_to_make_a_restart_that_would_stop_containers(path, host):
    host.use(started_at=LONG_AGO, foreign=THEIRS)
    path.write_text('{"data-root": "/big", "live-restore": false}')
    [warning] = configure().warnings
    assert "a restart would stop containers that are not xpuci's (training)" in warning
    assert "systemctl restart" not in warning


def test_removal_does_not_load_someones_edit_either(path, host):
    configure()
    host.use(started_at=LONG_AGO)
    path.write_text(json.dumps(settings() | {"data-root": "/big"}))
    docker_setup.give_back(check_mode=False)
    assert host.restarts == 1


def test_a_wish_that_would_load_someones_edit_under_containers_is_refused(path, host):
    host.use(started_at=LONG_AGO, foreign=THEIRS, live_restore=True)
    path.write_text('{"data-root": "/big", "live-restore": true}')
    with pytest.raises(XpuciError, match="has been edited since Docker started"):
        configure(PROXY)


@pytest.mark.parametrize(("text", "explicit"), [('{"debug": true}', {}), ('{"bip": "10.0.0.1/24"}', PROXY)])
def test_a_free_engine_restarts_if_the_edit_is_harmless_or_the_inventory_asks_for_it(path, host, text, explicit):
    host.use(started_at=LONG_AGO)
    path.write_text(text)
    configure(explicit)
    assert host.restarts == 1


def test_xpucis_own_write_is_no_edit(path, host):
    path.write_text('{"data-root": "/big", "live-restore": false}')
    host.use(foreign=THEIRS)
    configure()
    host.use(foreign=(), started_at=LONG_AGO)
    configure()
    assert host.restarts == 1


def test_a_run_that_is_cut_short_before_the_restart_still_owes_it(host, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    with monkeypatch.context() as cut_short, pytest.raises(KeyboardInterrupt):
        cut_short.setattr(docker_engine, "restart", interrupt)
        configure()
    configure()
    assert host.restarts == 1


@pytest.mark.parametrize(
    ("before", "text", "builder"),
    [
        (None, "{}", {"gc": {"enabled": True}}),
        (None, '{"builder": {"gc": {"enabled": false}}}', {"gc": {"enabled": False}}),
        ("20.10", "{}", None),
    ],
)
def test_only_an_engine_that_xpuci_added_gets_a_bound_on_its_build_cache(path, before, text, builder):
    package_claims.INSTALLED.claim({"docker.io": ownership.Claim("26.1", before)})
    path.write_text(text)
    configure()
    assert settings().get("builder") == builder


def restarts(work):
    return [change for change in work.changes if change.kind is Kind.RESTART]


def carry_out(is_used=True):
    return docker.configure(ConfigureDocker(is_used, {}), SimpleNamespace(quiesce=lambda _: lambda: None))


def test_a_preview_names_each_key_that_changes_and_no_secret(path):
    configure({"mtu": 1400, "debug": True})
    previewed = preview({"mtu": 9000, **PROXY})
    assert [change.text for change in previewed.settings.changes if change.kind is Kind.FILE] == [
        f"{path}: debug is removed",
        f"{path}: mtu changes to 9000",
        f"{path}: proxies.http-proxy is set to (hidden)",
        f"{path} becomes readable by root alone",
    ]
    assert previewed.settings.changes[0].diff.after == "mtu: 9000\nproxies.http-proxy: (hidden)\n"
    assert "hunter2" not in repr(previewed)


@pytest.mark.parametrize(
    ("text", "facts", "said", "count"),
    [
        ("{}", {}, "Docker, for its settings; nobody else uses it", 1),
        ("{}", {"foreign": THEIRS}, "(training) keep running", 1),
        ("{}", {"is_running": False}, "Docker is started", 1),
        ('{"live-restore": false}', {"foreign": THEIRS}, "only reloads", 0),
    ],
)
def test_a_preview_says_what_the_run_then_does_to_the_engine(path, host, text, facts, said, count):
    path.write_text(text)
    host.use(**facts)
    previewed = preview().settings
    assert said in restarts(previewed)[0].text
    assert carry_out() == previewed
    assert host.restarts == count


@pytest.mark.parametrize(
    ("before", "foreign", "disturbs"), [(None, (), False), (None, THEIRS, True), ("20.10", (), True)]
)
def test_a_restart_disturbs_others_unless_the_engine_is_xpucis_alone(host, before, foreign, disturbs):
    package_claims.INSTALLED.claim({"docker.io": ownership.Claim("26.1", before)})
    host.use(foreign=foreign)
    assert restarts(preview().settings)[0].disturbs_others is disturbs


def test_a_preview_of_a_host_that_is_set_up_has_no_work():
    configure()
    assert preview().settings == Work()


def test_a_preview_finds_an_engine_that_is_stopped_and_disabled(host, monkeypatch):
    configure()
    host.use(is_running=False)
    monkeypatch.setattr(docker_engine, "_unit", lambda *_: False)
    started, enabled = preview().settings.changes
    assert started.text.startswith("Docker is started")
    assert "at boot" in enabled.text


def test_a_preview_refuses_a_wish_that_would_stop_containers(host):
    host.use(foreign=THEIRS)
    assert "would stop containers" in preview({"bip": "10.0.0.1/24"}).settings.refusals[0]


def test_a_file_that_is_no_json_is_refused_whichever_engine_would_read_it(path):
    path.write_text("{")
    assert "is not JSON" in preview().settings.refusals[0]
    assert "is not JSON" in preview().settings_after_packages.refusals[0]


def test_only_the_engine_that_is_there_rejects_settings_and_its_words_hold_no_secret(tmp_path, monkeypatch):
    (tmp_path / "dockerd").write_text('#!/bin/sh\nwhile read -r line; do printf %s "$line"; done <"$3"; exit 1\n')
    (tmp_path / "dockerd").chmod(0o755)
    monkeypatch.setattr(process, "SYSTEM_PATH", str(tmp_path))
    monkeypatch.setattr(docker_engine, "is_installed", lambda: True)
    previewed = preview(PROXY)
    assert '"http-proxy": "(hidden)"' in previewed.settings.refusals[0]
    assert previewed.settings_after_packages.refusals == []


def test_a_first_engine_is_previewed_with_the_bound_on_its_build_cache():
    assert "builder.gc.enabled" in preview().settings_after_packages.changes[0].text
    assert "builder" not in repr(preview(present=["docker.io"]).settings_after_packages)


def test_an_engine_that_is_no_longer_used_gets_its_settings_back_as_previewed(path):
    configure()
    previewed = preview(is_used=False).settings
    assert previewed.changes[0].text == f"{path}: features.cdi is removed"
    assert restarts(previewed)
    assert carry_out(is_used=False) == previewed
    assert not path.exists()
    assert preview(is_used=False).settings == Work()


def test_a_first_engine_starts_with_the_defaults_and_is_not_restarted_for_them(host, monkeypatch):
    previewed = preview()
    with docker_setup.defaults_first() as changes:
        assert settings()["live-restore"]
        package_claims.INSTALLED.claim({"docker-ce": ownership.Claim("29")})
        monkeypatch.setattr(docker_engine, "is_installed", lambda: True)
    assert previewed.settings_after_packages.changes == changes
    assert not configure().changes
    assert host.restarts == 0


def test_the_defaults_go_again_if_no_engine_arrives(path, host):
    host.use(is_running=False)
    with pytest.raises(XpuciError, match="apt failed"), docker_setup.defaults_first():
        raise XpuciError("apt failed")
    assert not path.exists()


def test_nothing_is_written_ahead_of_an_engine_that_would_find_someones_flags(path):
    docker_setup._TRACES_OF_AN_ENGINE[0].mkdir()
    with docker_setup.defaults_first():
        assert not path.exists()


def test_nor_ahead_of_one_that_would_find_someones_containers(path):
    (docker_setup._CONTAINERS / ("0" * 64)).mkdir(parents=True)
    with docker_setup.defaults_first():
        assert not path.exists()


def test_the_inventorys_options_wait_for_an_engine_that_can_judge_them():
    assert preview().is_set_before_start
    assert not preview(PROXY).is_set_before_start
