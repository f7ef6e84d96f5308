"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: kernel_holds
short_description: Hold the kernel where Intel's DKMS driver depends on it
description:
  - Holds the kernel's packages on a host with Max or Flex cards. On any other, it releases the holds that xpuci
    placed on them, and no one else's.
  - It does not wait for jobs.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.kernel_holds
"""

EXAMPLES = r"""
- name: The kernel is held where it must be
  xpuci.runners.kernel_holds:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
