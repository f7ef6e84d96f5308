"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: upgrade_plan
short_description: Find what an upgrade would change on a host
description:
  - Reads the host, plans the roles intel_gpu, level_zero and oneapi, and notes the result for
    M(xpuci.runners.rollout) and M(xpuci.runners.fleet_report). It changes nothing, and does not wait for jobs.
  - It does not fail for a host that is refused or cannot be reached. That host is left out, and fails the report.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.changing
  - xpuci.runners.options.upgrade_plan
"""

EXAMPLES = r"""
- name: It is known what is due on the host
  xpuci.runners.upgrade_plan:
"""

RETURN = r"""
changes:
  description: One line for each change that the upgrade would make.
  returned: in check mode
  type: list
  elements: str
"""
