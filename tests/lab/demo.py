"""`scripts/demo`: one host from bare to a finished job."""

import argparse
import shlex
import subprocess
import sys
import time

from . import jobs, machine
from .api import HostSpec, Lab, LabError
from .cache import CHECKOUT

HOST = HostSpec("bmg-01", machine.server(machine.b580, 4), {"xpuci_profile": "sglang-bmg"}, base="bare")


def heading(text):
    print(f"\n=== {text}\n", flush=True)


def demonstrate(lab):
    heading("Starting the lab. Its four Arc B580 cards are SIMULATED on the CPU, and so is GitHub.")
    lab.down()
    host = lab.up([HOST])[HOST.name]
    command = ["ansible-playbook", "site.yml", "--inventory", str(lab.inventory)]
    heading(f"$ {shlex.join(command)}")
    subprocess.run(command, cwd=CHECKOUT, env=lab.environment(), stdin=subprocess.DEVNULL, timeout=1800, check=True)
    heading("bmg-01$ sudo xpuci smoke")
    print(host.run("xpuci smoke").stdout)
    heading("A job for `runs-on: [self-hosted, sglang-bmg]` compiles and runs SYCL")
    job = lab.github.run(["self-hosted", "sglang-bmg"], [jobs.compile_and_run_sycl("gpu")])
    print(job.log)
    heading(f"The job {job.result} on {job.runner}. The cards were simulated.")
    return job.result == "succeeded"


def main():
    parser = argparse.ArgumentParser("scripts/demo", description=__doc__)
    parser.add_argument("--keep", action="store_true", help="leave the lab running")
    keep, lab, started = parser.parse_args().keep, Lab("demo"), time.monotonic()
    try:
        succeeded = demonstrate(lab)
    except (LabError, subprocess.SubprocessError, TimeoutError) as error:
        sys.exit(f"demo: {error}")
    finally:
        if keep:
            print("Log in with `scripts/lab ssh demo bmg-01`. Clean up with `scripts/lab down demo`.")
        else:
            lab.down()
    print(f"That took {time.monotonic() - started:.0f} s.")
    sys.exit(not succeeded)


if __name__ == "__main__":
    main()
