"""`scripts/bench`."""

import argparse
import json
import sys

from lab.api import Lab
from plugins.module_utils.xpuci.render.text import columns

from . import host, playbooks

PARTS = {
    "rerun": playbooks.rerun,
    "fleet": playbooks.fleet,
    "provision": playbooks.provision,
    "validate": playbooks.validate,
    "host": host.measure,
}


def main():
    parser = argparse.ArgumentParser("scripts/bench", description="Exits with 1 if a goal is missed.")
    parser.add_argument("--only", choices=PARTS, action="append", help="repeatable (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="playbook runs for each median (default: 3)")
    parser.add_argument("--json", action="store_true")
    arguments, lab, results = parser.parse_args(), Lab("bench"), []
    for part in arguments.only or PARTS:
        print(f"bench: {part}", file=sys.stderr, flush=True)
        lab.down()
        try:
            results += PARTS[part](lab, arguments.rounds)
        finally:
            lab.down()
    if arguments.json:
        print(json.dumps({"schema": 1, "results": [result.to_json() for result in results]}, indent=2))
    else:
        print(
            "\n".join(
                columns([["Measure", "Median", "Baseline", "Limit", "Ratio", "Goal"], *(it.row() for it in results)])
            )
        )
    sys.exit(any(result.met is False for result in results))


main()
