"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: finish
short_description: End a run on a host
description:
  - Gives back the lease that M(xpuci.runners.plan) took, which lifts the run's own drain. In check mode it prints the
    plan.
  - It belongs in the C(always) section of the block that holds the other tasks, and does not wait for jobs.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
"""

EXAMPLES = r"""
- name: The host is free for other runs
  xpuci.runners.finish:
"""
