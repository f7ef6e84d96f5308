"""What each system and card gets. The lab boots only Debian 13, so the Ubuntu rows are tested here alone."""

import pytest

from lab import planning
from plugins.module_utils.xpuci.spec.facts import CardFacts, KernelFacts, System
from plugins.plugin_utils.plan import intel_gpu, level_zero, preflight

CODENAMES = {"ubuntu 22.04": "jammy", "ubuntu 24.04": "noble", "ubuntu 26.04": "resolute", "debian 13": "trixie"}
B580, B70, A770, MAX, FLEX = 0xE20B, 0xE223, 0x56A0, 0x0BD5, 0x56C0


def host_with(system, kernel, card, **variables):
    return planning.host(
        {"xpuci_profile": "mooncake-xpu"} | variables,
        system=System(*system.split(), CODENAMES[system]),
        kernels=KernelFacts(kernel, [kernel]),
        cards=[CardFacts("0000:0b:00.0", card, numa_node=0)],
    )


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
    request, _ = intel_gpu.wanted(host_with(system, kernel, card))
    assert list(request.packages) == packages.split()
    assert bool(request.reboot_now) is reboot
    assert request.backports == (system == "debian 13")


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
    host = host_with(system, "6.8.0-51-generic", card, level_zero_route=route)
    assert level_zero.wanted(host)[0].label == label
    assert preflight.assess(host).problems == []


def test_a_xeon_with_a_card_gets_no_driver_set():
    request, _ = level_zero.wanted(host_with("ubuntu 22.04", "5.19.0-1", A770, xpuci_profile="xeon-gnr"))
    assert request.packages == {}
