"""Settings and hosts as the planners get them, for tests that need no machine."""

from dataclasses import replace

from plugins.module_utils.xpuci.spec.facts import CardFacts, HostFacts, KernelFacts, System
from plugins.module_utils.xpuci.spec.registration import Local, RunnerFacts, RunnerSurvey
from plugins.plugin_utils.inventory import reading
from plugins.plugin_utils.inventory.options import OPTIONS
from plugins.plugin_utils.plan import runners
from plugins.plugin_utils.plan.host import Host

UBUNTU = System("ubuntu", "24.04", "noble")
B580 = CardFacts("0000:1b:00.0", 0xE20B, driver="xe", numa_node=0)


def settings(**variables):
    return reading.read("xpu-01", variables)


def host(variables=None, **facts):
    """By default it has one card, a kernel that drives it, and nothing of xpuci."""
    usual = {"system": UBUNTU, "kernels": KernelFacts("6.17.0-8-generic"), "cards": [B580], "numa_nodes": [0]}
    return Host(settings(**variables or {}), HostFacts(**usual | facts))


def stopped_runner():
    """The facts of a host whose one registered runner someone has stopped."""
    held = runners.wanted(settings(), settings().runners).registrations[0]
    return RunnerFacts(RunnerSurvey(wanted={held.name: Local(held)}), not_started=[held.name])


def problems(**variables):
    """What site.yml has against a host that differs from a sound one by these variables."""
    sound = {"xpuci_profile": "mooncake-xpu", "actions_runner_url": "https://github.com/acme"}
    given = {name: value for name, value in (sound | variables).items() if name in OPTIONS}
    try:
        reading.read("xpu-01", given, variables, registers=True, installs_driver=True)
    except reading.InventoryError as error:
        return error.problems
    return []


def release_source(version="", sha256="", url="", latest_url=""):
    """With no `latest_url` it has none, so that no test asks github.com."""
    given = {"version": version, "sha256": sha256, "download_url": url, "latest_release_url": latest_url}
    source = settings(**{f"actions_runner_{name}": value for name, value in given.items()}).registration.releases
    return source if latest_url else replace(source, latest_url="")
