"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: resume
short_description: Lift a drain
description:
  - Lifts the drain of O(drain_owner) and, with O(resume_force), other people's too.
  - It fails if something else still keeps the runners offline, and names it. It does not wait for jobs.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.changing
  - xpuci.runners.options.resume
"""

EXAMPLES = r"""
- name: The runners take jobs again
  xpuci.runners.resume:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
