"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: sudoers
short_description: Give jobs sudo, or take it away
description:
  - With O(sudo), it writes C(/etc/sudoers.d/xpuci) for the runners' accounts, once visudo has accepted it. Otherwise
    it removes that file.
  - It refuses to write over someone else's file at that path, and waits for running jobs before a change.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.sudoers
"""

EXAMPLES = r"""
- name: Jobs have sudo
  xpuci.runners.sudoers:
    sudo: true
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
