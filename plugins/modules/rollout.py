"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: rollout
short_description: Order the hosts that have an upgrade due into a canary and batches
description:
  - Where a profile has two hosts, no batch takes both offline. It contacts no host. Run it once for the play.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
  - xpuci.runners.options.rollout
"""

EXAMPLES = r"""
- name: The hosts are in order
  xpuci.runners.rollout:
    upgrade_batch: 4
  run_once: true
"""

RETURN = r"""
hosts:
  description: The hosts' names, in the order of their upgrade. It is empty in check mode.
  returned: success
  type: list
  elements: str
batch_sizes:
  description: How many of them each batch has, for the play's C(serial). The first batch is the canary.
  returned: success
  type: list
  elements: int
"""
