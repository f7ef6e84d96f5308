"""Gives one of ansible-test's environments its pip, from the package index. scripts/sanity puts this in its cache.

ansible-test would otherwise fetch an installer from Ansible's own server, and no test may reach a vendor.
"""

import subprocess
import sys

# pip installs neither unasked, and has no such options.
arguments = [argument for argument in sys.argv[1:] if argument not in ("--no-setuptools", "--no-wheel")]
# scripts/set-up.sh has put the project's own pip first on the PATH.
subprocess.run(["pip", "--python", sys.executable, "install", *arguments], check=True, timeout=600)
