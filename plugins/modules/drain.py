"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: drain
short_description: Keep runners from taking jobs, and wait until they have none
description:
  - Sets a drain in a person's name. It outlasts a reboot, and needs neither a credential nor the host's lease.
  - It waits for running jobs. After O(drain_timeout) it fails, the jobs go on, and the drain stays.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.changing
  - xpuci.runners.options.drain
"""

EXAMPLES = r"""
- name: The runners are at rest
  xpuci.runners.drain:
    drain_reason: new fans
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
