"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: plan
short_description: Judge the host and plan every step, before the first change
description:
  - Parses the variables of every role, reads the host in one call, and works out what each step of O(roles) will
    change. It prints that plan, and keeps it for the roles' tasks. C(--tags) narrows the plan as it narrows the run.
  - It fails with every reason at once if the inventory is wrong, the host cannot become what it says, or a step
    refuses.
  - Outside check mode it takes the host's lease, and fails if another run holds it. M(xpuci.runners.finish) gives it
    back. It does not wait for jobs.
options:
  roles:
    description: The roles whose steps are planned. With none, it only judges the host, and takes no lease.
    type: list
    elements: str
    default: []
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
  - xpuci.runners.options.plan
"""

EXAMPLES = r"""
- name: The host fits its profile
  xpuci.runners.plan:
    profile: sglang-bmg
"""
