"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: validate
short_description: Check the inventory, and contact no host
description:
  - Fails if two hosts of the group C(runners) have a runner of the same name, whatever C(--limit) says. Run it once
    for the play.
options:
  every_host:
    description: Also check the variables of each host of the play. A mistake that hosts share is stated once.
    type: bool
    default: false
  registers:
    description: With O(every_host), also require what a registration needs, such as a profile and a URL.
    type: bool
    default: false
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
"""

EXAMPLES = r"""
- name: The inventory is sound
  xpuci.runners.validate:
    every_host: true
  run_once: true
"""
