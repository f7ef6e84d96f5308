"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: roll_back_stack
short_description: Go back to the sets from before the last upgrade
description:
  - Installs the previous kernel side, driver set and compiler from the files that the host has kept, and checks the
    host. Set the inventory back too, or the next run upgrades again.
  - It makes its own plan, and asks for no verdict of preflight, since the upgrade may be why the host fails that.
    With no upgrade to undo, it says so and changes nothing.
  - It waits for running jobs, and reboots only with O(allow_reboot). It fails if another run holds the host.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.changing
  - xpuci.runners.options.roll_back_stack
"""

EXAMPLES = r"""
- name: The last upgrade is undone
  xpuci.runners.roll_back_stack:
    allow_reboot: true
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
