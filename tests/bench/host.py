"""The goals for the host tool. The clock runs on the host, so that ssh is not in the figures."""

import re
import statistics
from functools import partial

from lab import machine
from lab.api import HostSpec

from .result import Result, against, medians

CARDS = " ".join(machine.addresses(4))
LEVEL_ZERO = "/var/cache/xpuci/programs/ze_check-*"
KERNELS = f"for card in {CARDS}; do {LEVEL_ZERO}/ze_check {LEVEL_ZERO}/kernels.spv 1 kernel $card & done; wait"
STANDARD = f"""{KERNELS}
ONEAPI_DEVICE_SELECTOR=level_zero:gpu /var/cache/xpuci/programs/sycl_check-*/sycl_check 1 kernel {CARDS}
{LEVEL_ZERO}/ze_check {LEVEL_ZERO}/kernels.spv 1 peers {CARDS}"""
PEAK = """
import atexit, re, runpy, sys
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
sys.argv = ["xpuci", "smoke", "--level", "quick"]
runpy.run_path("/usr/local/bin/xpuci", run_name="__main__")
"""
LISTEN = "cd /opt/xpuci/runners/bmg-01; exec 3< <(exec bin/Runner.Listener run --once); listener=$!"


def seconds(host, script, before="", after="", user="root"):
    timed = f"set -e\n{before}\nbegan=$EPOCHREALTIME\n{{ {script}\n}} >/dev/null\necho $began $EPOCHREALTIME\n{after}"
    began, ended = map(float, host.run(timed, user=user).stdout.split()[:2])
    return ended - began


def measure(lab, rounds):
    host = lab.up([HostSpec("bmg-01", machine.server(machine.b580, 4), {"xpuci_profile": "sglang-bmg"})])["bmg-01"]
    lab.playbook("site.yml")
    rounds *= 3
    for _ in range(rounds):
        lab.github.run(["sglang-bmg"], ["true"])
        host.wait_for_state("listening")
    journal = host.run("journalctl --unit xpuci-runner@bmg-01 --output short-unix").stdout
    gaps = re.findall(
        r"^(\S+) [^\n]*completed with result.*?^(\S+) [^\n]*Listening for Jobs", journal, re.MULTILINE | re.DOTALL
    )
    turnaround = statistics.median(float(listening) - float(ended) for ended, listening in gaps)
    host.xpuci("drain")
    start = f"{LISTEN}; grep -q 'Listening for Jobs' <&3"
    listener, quick, kernels, standard, programs = medians(
        rounds,
        partial(seconds, host, start, after="kill -TERM $listener; cat <&3 >/dev/null", user="gha-runner"),
        partial(seconds, host, "xpuci smoke --level quick"),
        partial(seconds, host, KERNELS),
        partial(seconds, host, "xpuci smoke"),
        partial(seconds, host, STANDARD, before="source /etc/xpuci/oneapi.sh"),
    )
    peak = int(host.run("python3 -I -", stdin=PEAK.encode()).stderr) * 1024 / 1e6
    return [
        Result("quick level / bare kernels", "s", quick, kernels, kernels + 0.3),
        Result("quick level, the Python process", "MB", peak, None, 50),
        against("standard level / bare programs", standard, programs, 1.5),
        against("job's end to listening / bare listener", turnaround, listener, 2),
    ]
