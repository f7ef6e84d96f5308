"""The goals for playbook runs."""

import statistics
import time
from functools import partial

import yaml

from lab import debian, machine, tools
from lab.api import HostSpec
from lab.cache import CHECKOUT
from lab.vendors.catalogue import COMPILER, GOOD
from plugins.module_utils.xpuci.smoke import toolchain

from .result import Result, against, medians

PROFILE = {"xpuci_profile": "mooncake-xpu"}
PING = [{"hosts": "runners", "gather_facts": False, "become": True, "tasks": [{"ansible.builtin.ping": None}]}]


def with_runners(count):
    """Each has eight cards, so that only the number of runners differs."""
    instances = [{"name": f"of-{count}-{number}", "cards": 8 // count} for number in range(count)]
    return HostSpec(
        f"runners-{count}", machine.server(machine.b60, 8), PROFILE | {"actions_runner_instances": instances}
    )


def unchanged(lab, limit, **options):
    run = lab.playbook("site.yml", limit=limit, **options)
    assert run.changed == 0, run
    return run.seconds


def rerun(lab, rounds):
    lab.up([with_runners(count) for count in (1, 4, 8)]).playbook("site.yml")
    (lab.folder / "ping.yml").write_text(yaml.safe_dump(PING))
    ping, one, four, eight, mitogen = medians(
        rounds,
        lambda: lab.playbook(str(lab.folder / "ping.yml"), limit="runners-4").seconds,
        *(partial(unchanged, lab, f"runners-{count}") for count in (1, 4, 8)),
        partial(unchanged, lab, "runners-4", env=tools.mitogen_environment()),
    )
    return [
        against("rerun, four runners / ping", four, ping, 6),
        against("rerun, eight runners / one", eight, one, 1.15),
        against("rerun with Mitogen / without", mitogen, four, None),
    ]


def fleet(lab, rounds):
    lab.up([HostSpec(f"xpu-{number}", machine.server(), PROFILE) for number in range(10)]).playbook("site.yml")

    def watched(limit):
        lab.github.calls(reset=True)
        play, peak = lab.start_playbook("site.yml", limit=limit), 0
        while play.running:
            peak = max(peak, play.memory)
            time.sleep(0.5)
        return play.wait().seconds, peak / 2**20, len(lab.github.calls())

    one, ten = (
        [statistics.median(it) for it in zip(*(watched(limit) for _ in range(rounds)), strict=True)]
        for limit in ("xpu-0", None)
    )
    return [
        against("rerun, ten hosts / one", ten[0], one[0], 10),
        against("controller memory, ten hosts / one", ten[1], one[1], 10, "MiB"),
        Result("GitHub calls for each host", "calls", ten[2] / 10, None, 3),
    ]


def provision(lab, rounds):
    lab.up([])

    def on_a_bare_host(work):
        host = lab.add(HostSpec("bare", machine.server(machine.b580, 4), PROFILE, "bare"))
        started = time.monotonic()
        work(host)
        seconds = time.monotonic() - started
        lab.remove("bare")
        if lab.github.runner("bare"):
            lab.github.delete_runner("bare")
        return seconds

    works = (lambda _: lab.playbook("site.yml"), partial(_by_hand, lab))
    return [
        against("first provision / by hand", *medians(rounds, *(partial(on_a_bare_host, work) for work in works)), 1.7)
    ]


def _by_hand(lab, host):
    """The same downloads, installs and compiles, with nothing checked, configured or registered."""
    given = yaml.safe_load(lab.inventory.read_text())["all"]["vars"]
    urls = [f"{given['level_zero_release_url']}/{file['path']}" for file in given["level_zero_extra_sets"][GOOD.name]]
    for source in (CHECKOUT / "plugins/module_utils/xpuci/smoke/programs").iterdir():
        host.write(f"/srv/{source.name}", source.read_bytes())
    script = f"""set -e; cd /srv
        for url in {" ".join(urls)} {given["actions_runner_download_url"]}; do
            /usr/lib/apt/apt-helper download-file $url $(basename $url)
        done
        echo 'deb [trusted=yes] {given["oneapi_repository_url"]} all main' >/etc/apt/sources.list
        echo 'deb [trusted=yes] {given["docker_repository_url"]} {debian.SUITE} stable' >>/etc/apt/sources.list
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ./*.deb gpg g++ git gh libicu76 \
            intel-oneapi-compiler-dpcpp-cpp-{COMPILER} docker-ce docker-buildx-plugin docker-compose-plugin
        tar -xf actions-runner-*.gz
        . /opt/intel/oneapi/setvars.sh
        {"; ".join([*toolchain.LEVEL_ZERO.commands, *toolchain.SYCL.commands])}
    """
    host.run(script, timeout=1800)


def validate(lab, rounds):
    lab.folder.mkdir(parents=True)

    def checked(count):
        variables = PROFILE | {"actions_runner_url": "http://127.0.0.1/acme/widgets"}
        hosts = {f"xpu-{number}": {"ansible_host": "127.0.0.1"} for number in range(count)}
        lab.inventory.write_text(yaml.safe_dump({"runners": {"vars": variables, "hosts": hosts}}))
        return lab.playbook("site.yml", "--tags=validate").seconds

    return [against("validate, 1,000 hosts / 100", *medians(rounds, partial(checked, 1000), partial(checked, 100)), 10)]
