"""What each system and card gets. The lab boots only Debian 13, so the Ubuntu rows are tested here alone."""

import pytest
import yaml

from lab.cache import CHECKOUT
from xpuci.hardware.models import MODELS
from xpuci.provision.wishes import Wishes

SPECS = [
    yaml.safe_load(path.read_text())["argument_specs"]["main"]
    for path in CHECKOUT.glob("roles/*/meta/argument_specs.yml")
]
DEFAULTS = {name: option.get("default") for spec in SPECS for name, option in spec["options"].items()}
CODENAMES = {
    "ubuntu 20.04": "focal",
    "ubuntu 22.04": "jammy",
    "ubuntu 24.04": "noble",
    "ubuntu 26.04": "resolute",
    "debian 13": "trixie",
}
NOTHING_FOREIGN = {"packages": {}, "holds": [], "sources": []}
B580, B70, A770, MAX, FLEX = 0xE20B, 0xE223, 0x56A0, 0x0BD5, 0x56C0


def wishes(system="ubuntu 24.04", kernel="6.17.0-8-generic", cards=(B580,), probed=None, **variables):
    described = [
        {"address": f"0000:{n}b:00.0", "device_id": it, "name": MODELS[it].name, "family": MODELS[it].family.name}
        | {"driver": None, "numa_node": 0, "firmware": True}
        for n, it in enumerate(cards)
    ]
    name, version = system.split()
    host = {
        "os": {"id": name, "version": version, "codename": CODENAMES[system]},
        "architecture": "x86_64",
        "systemd": True,
    }
    host |= {"kernel": kernel, "kernels": {"running": kernel, "installed": [kernel]}, "firmware_packages": []}
    host |= {"cards": described, "amx": True, "unreadable_config": None}
    host |= {"known_cards": [], "later_files": [], "unusable_paths": [], "is_copy": False}
    host |= {"unreadable_stamp": None, "unreadable_claims": None, "foreign": NOTHING_FOREIGN}
    host |= {"numa_nodes": [0], "free_gib": {"/opt": 100}, "docker": None, "provisioned": None}
    return Wishes("host", DEFAULTS | {"xpuci_profile": "mooncake-xpu"} | variables, host | (probed or {}))


@pytest.mark.parametrize(
    ("system", "kernel", "card", "packages", "reboot"),
    [
        ("ubuntu 24.04", "6.8.0-51-generic", B580, "linux-firmware linux-generic-hwe-24.04", True),
        ("ubuntu 24.04", "6.14.0-35-generic", B580, "linux-firmware", False),
        ("ubuntu 24.04", "6.14.0-35-generic", B70, "linux-firmware linux-generic-hwe-24.04", True),
        ("ubuntu 24.04", "6.8.0-51-generic", A770, "linux-firmware", False),
        ("ubuntu 26.04", "7.0.0-27-generic", B70, "linux-firmware-intel-graphics", False),
        ("debian 13", "6.12.48+deb13-amd64", B70, "firmware-intel-graphics linux-image-amd64", True),
        (
            "ubuntu 22.04",
            "5.15.0-1",
            MAX,
            "intel-fw-gpu intel-i915-dkms flex bison linux-headers-5.15.0-1 linux-modules-extra-5.15.0-1",
            False,
        ),
    ],
)
def test_the_kernel_side(system, kernel, card, packages, reboot):
    request = wishes(system, kernel, [card]).intel_gpu()["request"]
    assert (list(request["packages"]), bool(request["reboot_now"])) == (packages.split(), reboot)
    assert request["backports"] == (system == "debian 13")


@pytest.mark.parametrize(
    ("system", "card", "route", "label"),
    [
        ("ubuntu 24.04", B580, "auto", "release 26.35.39758.10"),
        ("ubuntu 22.04", FLEX, "auto", "lts jammy/lts/2523"),
        ("ubuntu 24.04", MAX, "auto", "lts noble/lts/2523"),
        ("ubuntu 26.04", B580, "omix", "omix resolute/intel-omix/0.3.0"),
        ("ubuntu 24.04", A770, "ppa", "ppa noble"),
        ("ubuntu 26.04", B580, "distro", "distro"),
    ],
)
def test_the_route(system, card, route, label):
    wished = wishes(system, "6.8.0-51-generic", [card], level_zero_route=route)
    assert (wished.level_zero()["request"]["label"], wished.host()["problems"]) == (label, [])


@pytest.mark.parametrize(
    ("situation", "message"),
    [
        ({"system": "ubuntu 20.04"}, "It runs ubuntu 20.04"),
        ({"system": "ubuntu 22.04"}, "no driver set for the Arc B580"),
        ({"system": "ubuntu 26.04", "cards": [MAX]}, "for no Ubuntu resolute"),
        ({"system": "debian 13", "level_zero_route": "ppa"}, "for Ubuntu only"),
        ({"cards": [B580, MAX]}, "separate hosts"),
        ({"level_zero_route": "lts"}, "does not drive Arc B"),
        ({"level_zero_version": "25.1"}, "names no driver set"),
        ({"cards": []}, "It has 0 discrete Intel GPUs"),
        ({"preflight_gpu_count": 2}, "preflight_gpu_count is 2"),
        ({"probed": {"architecture": "aarch64"}}, "need x86_64"),
        ({"probed": {"systemd": False}}, "systemd is not running"),
        ({"probed": {"free_gib": {"/opt": 3}}}, "3.0 GiB free"),
        ({"probed": {"docker": "snap"}}, "is a snap"),
        ({"docker_engine": "existing"}, "there is no dockerd"),
        ({"xpuci_profile": "xeon-gnr", "probed": {"amx": False}}, "offers no AMX"),
        ({"probed": {"known_cards": ["0000:0b:00.0", "0000:9b:00.0"]}}, "0000:9b:00.0 is gone"),
    ],
)
def test_preflight_refuses(situation, message):
    assert message in wishes(**situation).host()["problems"][0]


def test_a_xeon_on_ubuntu_22_04_gets_no_gpu_stack():
    wished = wishes("ubuntu 22.04", "5.19.0-1", [A770], xpuci_profile="xeon-gnr")
    assert (wished.host()["problems"], wished.level_zero()["request"]["packages"], wished.accounts()["groups"]) == (
        [],
        {},
        ["docker"],
    )


@pytest.mark.parametrize(
    ("system", "engine", "found", "first", "sources"),
    [
        (
            "ubuntu 24.04",
            "auto",
            None,
            ["docker-ce", "docker-ce-cli"],
            ["https://download.docker.com/linux/ubuntu/gpg"],
        ),
        ("ubuntu 24.04", "auto", "existing", [], []),
        ("ubuntu 24.04", "distro", None, ["docker.io"], []),
        ("debian 13", "distro", None, ["docker.io", "docker-cli"], []),
    ],
)
def test_dockers_packages(system, engine, found, first, sources):
    wish = wishes(system, probed={"docker": found}, docker_engine=engine).docker()
    assert (list(wish["packages"])[:2], [source["key_url"] for source in wish["sources"]]) == (first, sources)


def test_sudo_only_on_request():
    assert wishes().sudoers() is None
    assert wishes(runner_user_sudo=True).sudoers().endswith("\ngha-runner ALL=(ALL) NOPASSWD: ALL\n")


def test_someone_elses_driver_is_listed_and_stops_the_play():
    assessed = wishes(probed={"foreign": NOTHING_FOREIGN | {"packages": {"libze-intel-gpu1": "99.1"}}}).host()
    assert assessed["not_ours"][0].startswith("A GPU driver: libze-intel-gpu1 99.1")
    assert "level_zero_replace_existing" in assessed["problems"][0]


def test_a_thousand_holds_make_one_short_line():
    holds = [f"package-{number}" for number in range(1000)]
    [line] = wishes(probed={"foreign": NOTHING_FOREIGN | {"holds": holds}}).host()["not_ours"]
    assert len(line) < 450
    assert "They stay" in line
