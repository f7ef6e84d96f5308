"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: smoke_check
short_description: Prove that the hardware computes correct answers
description:
  - Runs C(xpuci smoke) on the host, and in each of O(images). It fails with the table of findings if the host is not
    healthy.
  - It runs every time, except in check mode. It leaves a runner that has a job alone, and does not wait for it.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.smoke_check
"""

EXAMPLES = r"""
- name: The hardware computes correct answers
  xpuci.runners.smoke_check:
    level: full
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
