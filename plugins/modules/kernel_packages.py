"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: kernel_packages
short_description: Fetch the kernel, firmware and kernel driver that the cards need
description:
  - Chooses them from the cards' PCI ids. A host without cards needs none. It fetches and verifies packages while jobs
    run, and installs none of them. M(xpuci.runners.install_stack) does that.
  - It refuses a host that has both Arc B cards and Max or Flex cards, a change to a package that someone else holds,
    and an upgrade that could not be rolled back, unless O(allow_no_rollback) is set.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.kernel_packages
"""

EXAMPLES = r"""
- name: The kernel side is fetched
  xpuci.runners.kernel_packages:
    kernel_packages: [linux-generic-hwe-24.04]
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
