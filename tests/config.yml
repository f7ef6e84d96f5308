---
# For ansible-test. Ubuntu 22.04 has the oldest Python of the supported hosts.
modules:
  python_requires: ">=3.10"
