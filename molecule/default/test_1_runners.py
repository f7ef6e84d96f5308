"""What the three profiles give."""

import json

import pytest

from lab import images, jobs

LABELS = {
    "xpu-01": {"intel", "xpu", "mooncake-xpu"},
    "bmg-01": {"intel", "xpu", "sglang-bmg"},
    "gnr-01": {"intel", "cpu", "xeon-gnr", "nightly", "large"},
}


@pytest.mark.parametrize("name", LABELS)
def test_the_runner_listens_as_a_user_without_sudo(lab, name):
    host = lab[name].infra
    assert set(lab.github.wait_for_runner(name).labels) == {"self-hosted", "Linux", "X64", *LABELS[name]}
    assert host.service(f"xpuci-runner@{name}").is_enabled
    assert host.check_output("ps -o user:32= -C Runner.Listener") == "gha-runner"
    assert lab[name].run("sudo -n true", user="gha-runner", check=False).returncode == 1
    settings = json.loads(host.file("/etc/docker/daemon.json").content_string)
    assert settings["live-restore"] is True
    assert settings["log-opts"]["max-size"] == "50m"


def test_a_bare_host_got_kernel_firmware_docker_and_gh(lab):
    host = lab["xpu-01"]
    assert host.read("/proc/sys/kernel/osrelease") == "6.17.0-8-generic\n"
    assert all(host.infra.package(name).is_installed for name in ("firmware-intel-graphics", "docker-ce", "gh"))
    assert "linux-image-6.1.0-40-generic" in host.run("apt-mark showmanual").stdout
    assert {"libze1", "libze-intel-gpu1", "intel-igc-core-2"} < set(host.run("apt-mark showhold").stdout.split())
    assert host.runner()["cards"] == ["0000:1b:00.0"], "the integrated GPU is no card"


def test_sglang_finds_what_its_workflows_assume(lab):
    host = lab["bmg-01"].infra
    assert host.user("gha-runner").uid == 1500
    assert {"render", "video", "docker"} < set(host.user("gha-runner").groups)
    assert host.file("/dev/dri/renderD128").gid == host.group("render").gid != 992, "the host's own id stays"
    token = host.file("/home/gha-runner/huggingface_token.txt")
    assert (token.content_string, token.mode, token.user) == ("hf_meantForJobs\n", 0o600, "gha-runner")
    assert host.file("/home/gha-runner/.cache/huggingface").user == "gha-runner"


def test_a_xeon_has_no_gpu_stack(lab):
    assert lab["gnr-01"].version("libze-intel-gpu1") == ""
    assert lab["gnr-01"].infra.exists("numactl")


@pytest.mark.parametrize(
    ("label", "kind", "backend"),
    [("sglang-bmg", "gpu", "level_zero"), ("mooncake-xpu", "gpu", "level_zero"), ("xeon-gnr", "cpu", "opencl")],
)
def test_a_job_compiles_and_runs_sycl(lab, label, kind, backend):
    clean = 'test -z "$LD_LIBRARY_PATH$ZE_AFFINITY_MASK" && ! command -v icpx'
    job = lab.github.run(["self-hosted", "intel", label], [clean, jobs.compile_and_run_sycl(kind)])
    assert job.result == "succeeded", job.log
    assert f"sum {jobs.SUM_OF_SQUARES} on " in job.log
    assert backend in job.log.partition(f"sum {jobs.SUM_OF_SQUARES} on ")[2].splitlines()[0]


def test_a_container_that_is_not_root_opens_the_render_nodes(lab):
    lab["bmg-01"].load_image(images.WITHOUT_DRIVER)
    probe = (
        f"{images.WITHOUT_DRIVER} sh -ec 'for node in /dev/dri/by-path/*-render; do exec 3<>$node; echo opened; done'"
    )
    without_groups = f"! docker run --rm --user 4242 --device /dev/dri -v /dev/dri/by-path:/dev/dri/by-path {probe}"
    groups = "--group-add 992 --group-add $(getent group render | cut -d: -f3)"
    as_sglang_does = without_groups.replace("! docker run", f"docker run {groups}")
    with_our_flags = f"docker run --rm --user 4242 $(xpuci docker-args) {probe}"
    job = lab.github.run(["sglang-bmg"], [without_groups, as_sglang_does, with_our_flags])
    assert job.result == "succeeded", job.log
    assert job.log.count("opened\n") == 8


def test_the_runner_comes_back_after_a_reboot(lab):
    lab["xpu-01"].reboot()
    assert lab.github.run(["mooncake-xpu"], ["true"]).result == "succeeded"
