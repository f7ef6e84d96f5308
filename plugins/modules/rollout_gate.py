"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: rollout_gate
short_description: Say whether a rollout must stop before the next batch
description:
  - Looks at what M(xpuci.runners.upgrade_result) has noted for the hosts of the play's earlier batches. It contacts no
    host. Run it once for each batch.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
"""

EXAMPLES = r"""
- name: It is known whether every earlier host is proven
  xpuci.runners.rollout_gate:
  run_once: true
  register: gate
"""

RETURN = r"""
must_stop:
  description: An earlier host is neither proven nor unchanged.
  returned: success
  type: bool
"""
