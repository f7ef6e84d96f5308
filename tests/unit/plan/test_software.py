"""The plan for packages that are simply wanted, for Docker and for the data folder, from the host's facts."""

from dataclasses import replace

import pytest

from lab import acting, planning
from plugins.module_utils.xpuci.spec import orders
from plugins.module_utils.xpuci.spec.facts import System
from plugins.module_utils.xpuci.spec.installed import Installed
from plugins.module_utils.xpuci.spec.lease import LeaseAnswer
from plugins.module_utils.xpuci.spec.previews import DataFolderPreview, DockerPreview
from plugins.module_utils.xpuci.spec.work import Change, Kind, Work
from plugins.plugin_utils.memory import Memory
from plugins.plugin_utils.plan import software, whole
from plugins.plugin_utils.plan.steps import STEPS

DEBIAN = System("debian", "13", "trixie")
PROFILE = {"xpuci_profile": "mooncake-xpu"}
CE = dict.fromkeys(["docker-ce", "docker-ce-cli"], "5:28.1.0-1")
CE |= dict.fromkeys(["containerd.io", "docker-buildx-plugin", "docker-compose-plugin"], "1")
LIBRARIES = dict.fromkeys(["libssl3t64", "libkrb5-3", "zlib1g", "ca-certificates", "openssl"], "1")
AS_IT_IS, AFTER_PACKAGES = Work([Change(Kind.FILE, "as it is")]), Work([Change(Kind.FILE, "after packages")])
NOW, HOMES, IMAGES = (Work([Change(Kind.MOVE, text)]) for text in ("now", "homes", "images"))


def host(variables=None, versions=None, incomplete=(), docker=None, system=planning.UBUNTU, **preview):
    return planning.host(
        PROFILE | (variables or {}),
        system=system,
        installed=Installed(versions or {}, incomplete=list(incomplete)),
        docker=docker,
        docker_preview=DockerPreview(settings=AS_IT_IS, settings_after_packages=AFTER_PACKAGES, **preview),
        data_folder=DataFolderPreview(NOW, HOMES, IMAGES),
    )


def upgrading(**preview):
    return host({"docker_engine": "ce", "docker_version": "29"}, CE, docker="existing", is_running=True, **preview)


def lines(step, on, kind):
    return [change.text for change in STEPS[step].work(on).changes if change.kind is kind]


@pytest.mark.parametrize(
    ("system", "engine", "found", "first", "keys"),
    [
        (
            planning.UBUNTU,
            "auto",
            None,
            ["docker-ce", "docker-ce-cli"],
            ["https://download.docker.com/linux/ubuntu/gpg"],
        ),
        (planning.UBUNTU, "auto", "existing", [], []),
        (planning.UBUNTU, "distro", None, ["docker.io"], []),
        (DEBIAN, "distro", None, ["docker.io", "docker-cli"], []),
    ],
)
def test_dockers_packages(system, engine, found, first, keys):
    order = software.docker_packages(host({"docker_engine": engine}, docker=found, system=system))
    assert list(order.packages)[:2] == first
    assert [source.key_url for source in order.sources] == keys


def test_a_first_engine_is_listed_with_its_version_its_source_and_its_start():
    fresh = host({"docker_version": "29.7"})
    assert "docker-ce 29.7 is installed" in lines("docker_packages", fresh, Kind.PACKAGE)
    assert "xpuci-docker.sources is created" in lines("docker_packages", fresh, Kind.FILE)[0]
    assert lines("docker_packages", fresh, Kind.RESTART) == ["Docker is started by its new packages"]


def test_a_new_version_is_listed_from_the_old_one():
    assert "docker-ce 5:28.1.0-1 -> 29" in lines("docker_packages", upgrading(), Kind.PACKAGE)


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_new_version_restarts_docker_which_disturbs_others_if_the_engine_is_theirs(is_ours):
    [restart] = [
        it for it in STEPS["docker_packages"].work(upgrading(is_ours=is_ours)).changes if it.kind is Kind.RESTART
    ]
    assert restart.text.startswith("Docker, by its new packages")
    assert restart.disturbs_others is not is_ours


def test_a_new_version_is_refused_while_others_use_the_engine():
    [refusal] = STEPS["docker_packages"].work(upgrading(users="docker build (pid 7)")).refusals
    assert "would restart Docker under docker build (pid 7)" in refusal


def test_finishing_a_half_installed_engine_restarts_it_too():
    def half_installed(**preview):
        return host({"docker_engine": "ce"}, CE, ["docker-ce"], docker="existing", is_running=True, **preview)

    assert lines("docker_packages", half_installed(), Kind.RESTART)[0].startswith("Docker, by its new packages")
    [refusal] = STEPS["docker_packages"].work(half_installed(users="the container database")).refusals
    assert "would restart Docker under the container database" in refusal


def test_an_engine_that_would_displace_someones_package_is_refused():
    [refusal] = STEPS["docker_packages"].work(host(versions={"containerd": "1.7"})).refusals
    assert "would remove containerd," in refusal


def test_the_engine_that_stays_judges_the_settings():
    assert STEPS["docker_settings"].work(host(versions=CE, docker="ce")) == AS_IT_IS


def test_the_engine_that_is_replaced_does_not_judge_the_settings():
    assert STEPS["docker_settings"].work(upgrading()) == AFTER_PACKAGES


def test_settings_that_are_written_before_the_first_start_belong_to_the_packages_alone():
    fresh = host(is_set_before_start=True)
    assert software.docker_packages(fresh).with_docker_defaults
    assert "after packages" in lines("docker_packages", fresh, Kind.FILE)
    assert not STEPS["docker_settings"].work(fresh).is_due


def test_only_the_libraries_that_lack_are_listed():
    listed = lines("runner_libraries", host(versions=LIBRARIES), Kind.PACKAGE)
    assert listed == ["libicu* is installed", "libatomic1 is installed"]


def test_a_host_that_has_the_libraries_is_not_called():
    assert not STEPS["runner_libraries"].work(host(versions=LIBRARIES | {"libicu76": "1", "libatomic1": "1"})).is_due


def test_a_half_installed_package_is_installed_again():
    listed = lines("job_packages", host(versions={"git": "2.47"}, incomplete=["git"]), Kind.PACKAGE)
    assert "git 2.47 is half installed, and is installed again" in listed


def test_sudo_is_installed_only_on_request():
    assert "sudo is installed" not in lines("job_packages", host(), Kind.PACKAGE)
    assert "sudo is installed" in lines("job_packages", host({"runner_user_sudo": True}), Kind.PACKAGE)


@pytest.mark.parametrize(
    ("earlier", "variables", "preview", "moves"),
    [
        (["docker_settings", "accounts"], {}, {}, ["homes", "images"]),
        (["accounts"], {}, {}, ["homes"]),
        (["docker_settings"], {}, {}, ["images"]),
        (["docker_settings"], {"docker_engine": "none"}, {}, []),
        (["docker_settings"], {}, {"is_running": True}, []),
        (["docker_settings"], {}, {"is_ours": False}, []),
        (["docker_settings"], {}, {"has_chosen_root": True}, []),
    ],
)
def test_the_second_look_at_the_data_folder_lists_only_what_earlier_steps_bring(earlier, variables, preview, moves):
    found = host(variables, **preview)
    later = replace(found, earlier=dict.fromkeys(earlier, Work()))
    assert lines("data_folder_additions", later, Kind.MOVE) == moves


def test_the_first_look_at_the_data_folder_lists_only_what_is_there():
    assert lines("data_folder", host(), Kind.MOVE) == ["now"]


@pytest.fixture
def play(monkeypatch, tmp_path):
    play = acting.play(monkeypatch, tmp_path)
    play.variables |= PROFILE
    play.replies |= {orders.TakeLease: LeaseAnswer(None, 0), orders.ReleaseLease: None}
    play.replies |= {orders.MoveData: Work(), orders.InstallSoftware: Work()}
    return play


@pytest.mark.parametrize(
    ("step", "variables", "is_called"),
    [
        ("docker_packages", {"docker_engine": "none"}, False),
        ("docker_packages", {}, True),
        ("data_folder_additions", {}, False),
        ("data_folder_additions", {"xpuci_data_folder": "/data"}, True),
    ],
)
def test_a_stale_plan_sends_only_a_step_that_can_have_work_to_the_host(play, step, variables, is_called):
    memory = Memory("xpu-01")
    memory.keep(host().facts, whole.Plan({step: Work()}))
    memory.notes.is_stale = True
    memory.save()
    play.variables |= variables
    assert play.run(step) == {"changed": False, "changes": []}
    assert bool(play.calls) is is_called


@pytest.mark.parametrize(("step", "is_sent"), [("docker_settings", True), ("job_packages", False)])
def test_of_the_roles_alone_only_dockers_sends_its_settings(play, step, is_sent):
    del play.variables["_xpuci_own_playbook"]
    play.variables["docker_daemon_options"] = {"proxies": {"http-proxy": "http://me:hunter2@proxy.example"}}
    play.replies[orders.ReadHost], play.check_mode = host().facts, True
    play.run(step)
    [(question, _)] = play.calls
    assert ("http://me:hunter2@proxy.example" in question.secrets()) is is_sent
    assert "hunter2" not in repr(question)
