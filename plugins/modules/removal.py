"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: removal
short_description: Take xpuci off a host
description:
  - Deregisters and removes the runners and the job cycle, and gives back what xpuci replaced. It removes only what
    xpuci's record names. Accounts, homes, Docker and kernels stay.
  - It refuses to run unless C(--limit) names a host or a group, and while another run holds the host.
  - It waits for running jobs. If one part fails, the others are still done, the task fails, and a second run can
    finish.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.changing
  - xpuci.runners.options.removal
"""

EXAMPLES = r"""
- name: xpuci is gone, with its driver set and compiler
  xpuci.runners.removal:
    remove_stack: true
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
summary:
  description:
    - Three lists, C(removed), C(restored) and C(left).
    - In check mode they are C(would remove), C(would give back) and C(would leave).
  returned: success
  type: dict
"""
