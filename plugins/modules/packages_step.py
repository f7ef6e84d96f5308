"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: packages_step
short_description: The action that the fetching steps share; not for tasks
description:
  - C(meta/runtime.yml) routes M(xpuci.runners.kernel_packages), M(xpuci.runners.level_zero_packages) and
    M(xpuci.runners.oneapi_packages) to this action. Name one of those in a task.
author: The xpuci maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: A task names the step, and never this action
  xpuci.runners.oneapi_packages:
"""
