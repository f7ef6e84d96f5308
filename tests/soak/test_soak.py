"""`scripts/test soak`. Each test prints its counts."""

import random
import re
import time
from collections import Counter

import pytest

from lab import images, machine
from lab.api import HostSpec, Lab
from lab.host import FAULTS
from lab.traffic import Traffic
from plugins.module_utils.xpuci.findings import Report
from plugins.module_utils.xpuci.upgrade import verdict

JOBS, COMPARISONS, SEED = 200, 20, 1
CARDS = dict(zip("abcd", machine.addresses(4), strict=True))
# It says when its card broke, if it has, and leaves a process, a container and a root-owned file behind.
STEP = f"""
case $XPUCI_RUNNER in {" ".join(f"{name}) card={card} ;;" for name, card in CARDS.items())} esac
echo "stepped broken=$(stat -c %.3Y {FAULTS}/$card 2>/dev/null)"
env -u RUNNER_TRACKING_ID setsid sleep 4242 >/dev/null 2>&1 &
docker run --detach --network none -v "$PWD":/w {images.WITHOUT_DRIVER} sh -c 'touch /w/root-owned; sleep 4242'
sleep $((RANDOM % 4))
"""


@pytest.fixture
def lab():
    lab = Lab("soak")
    lab.down()
    yield lab
    lab.down()


def test_200_jobs_on_four_runners_with_drains_reruns_and_faults(lab):
    instances = [{"name": name, "cards": card} for name, card in CARDS.items()]
    variables = {
        "xpuci_profile": "mooncake-xpu",
        "actions_runner_instances": instances,
        "job_cycle_stop_grace_seconds": 2,
    }
    host = lab.up([HostSpec("bmg-01", machine.server(machine.b580, 4), variables)])["bmg-01"]
    lab.playbook("site.yml")
    host.load_image(images.WITHOUT_DRIVER)
    dice, events = random.Random(SEED), Counter()

    def drain():
        name = dice.choice("abcd")
        assert host.xpuci(f"drain --runner {name} --owner soak")["exit"] == 0
        host.xpuci("resume --owner soak")

    def restart():
        host.run(f"systemctl restart xpuci-runner@{dice.choice('abcd')}")

    def rerun():
        options = {"max-concurrent-downloads": dice.randint(2, 3)}
        lab.playbook(
            "site.yml", variables={"docker_daemon_options": options, "actions_runner_labels": f"run-{dice.random()}"}
        )

    def fault():
        host.break_card(dice.choice(list(CARDS.values())), dice.choice(["wrong", "lost", "crash"]))
        time.sleep(dice.uniform(5, 20))
        host.mend_cards()

    with Traffic(lab, ["mooncake-xpu"], [STEP], depth=5) as traffic:
        while traffic.sent < JOBS:
            [event] = dice.choices([drain, restart, fault, rerun], [5, 3, 3, 1])
            event()
            events[event.__name__] += 1
            time.sleep(dice.uniform(0, 6))

    jobs = traffic.jobs
    refused = [job for job in jobs if "failed its check, so no step ran" in job.log]
    lost = [job for job in jobs if job.result != "succeeded" and job not in refused]
    broken_at = [(job, float(found[1])) for job in jobs if (found := re.search(r"stepped broken=([0-9.]+)", job.log))]
    on_bad_card = [job for job, moment in broken_at if moment < job.started_at]
    for name in CARDS:
        host.wait_for_state("listening", name)
    leaks = host.run("pgrep -fx 'sleep 4242'; docker ps -aq; find /opt/xpuci/runners/*/_work -user root").stdout.split()
    print(
        f"\n{len(jobs)} jobs: {len(refused)} refused at the start, {len(lost)} lost, {len(on_bad_card)} on a bad card"
    )
    print(f"{len(leaks)} leaks; {dict(events)}")
    assert not any("stepped" in job.log for job in refused)
    assert (lost, on_bad_card, leaks) == ([], [], [])
    assert host.run("pgrep --count Runner.Listener").stdout == "4\n"


def test_an_unchanged_stack_is_never_rolled_back(lab):
    """The simulated cards have a steady speed. The Xeon's SYCL runs on the real CPU, with its real noise."""
    xeon = {"xpuci_profile": "xeon-gnr", "smoke_require_amx": False}
    lab.up(
        [
            HostSpec("xpu-01", machine.server(machine.b580, 2), {"xpuci_profile": "mooncake-xpu"}),
            HostSpec("gnr-01", machine.xeon(), xeon),
        ]
    )
    lab.playbook("site.yml")

    def is_rejected(host):
        baseline = host.xpuci("smoke --level full")
        found = verdict.judge(lambda: Report.from_json(host.xpuci("smoke --level full")), baseline, 20)
        assert found.comparison
        return bool(found.problems)

    counts = {host.name: sum(is_rejected(host) for _ in range(COMPARISONS)) for host in lab.hosts}
    print(f"\nFalse rollbacks in {COMPARISONS} comparisons: {counts}")
    assert not any(counts.values())
