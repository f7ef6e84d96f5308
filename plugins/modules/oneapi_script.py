"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: oneapi_script
short_description: Install the script by which a job opts in to oneAPI
description:
  - Writes C(/etc/xpuci/oneapi.sh), which a job sources to get the pinned compiler's environment.
  - It refuses someone else's file at that path, and does not wait for jobs.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
"""

EXAMPLES = r"""
- name: Jobs can opt in to oneAPI's environment
  xpuci.runners.oneapi_script:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
