"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: runner_units
short_description: Write the runners' systemd units
description:
  - Writes C(xpuci-runner@.service) and a drop-in for each runner, and reloads systemd if one has changed. It starts
    nothing.
  - It refuses someone else's file at one of these paths, and waits for running jobs before it changes a unit.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.runner_units
"""

EXAMPLES = r"""
- name: Each runner has its unit
  xpuci.runners.runner_units:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
