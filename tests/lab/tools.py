"""Python packages that do not belong in .venv, each in a folder of its own."""

import subprocess
import sys

from . import cache

OLDEST_ANSIBLE = "ansible-core==2.16.20"
NEWEST_ANSIBLE = "ansible-core==2.22.0"
MITOGEN = "mitogen==0.3.54"


def install(requirement, folder, *options):
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--quiet",
        "--python",
        sys.executable,
        "--compile-bytecode",
    ]
    subprocess.run([*command, "--target", folder, *options, requirement], timeout=900, check=True)


def folder(requirement, *options):
    return cache.entry(
        "python-tool", [requirement, options, sys.executable], lambda out: install(requirement, out, *options)
    )


# As a playbook's `env`, this takes `mitogen_environment` out of a lab's overrides.
STOCK_ANSIBLE = dict.fromkeys(("ANSIBLE_STRATEGY_PLUGINS", "ANSIBLE_STRATEGY"))
# For pgrep --full, in a shell: the process that carries out an order, as a module or as the tool.
ORDER_ON_HOST = "'^/usr/bin/python3($| -I [^ ]+ order )'"


def mitogen_environment():
    plugins = folder(MITOGEN) / "ansible_mitogen/plugins/strategy"
    return {"ANSIBLE_STRATEGY_PLUGINS": plugins, "ANSIBLE_STRATEGY": "mitogen_linear", "PYTHONPATH": folder(MITOGEN)}
