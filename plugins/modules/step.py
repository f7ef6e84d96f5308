"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: step
short_description: The action that most steps share; not for tasks
description:
  - C(meta/runtime.yml) routes each step that is one order to this action, which tells the step by the module's name.
    Name that module in a task.
author: The xpuci maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: A task names the step, and never this action
  xpuci.runners.host_tool:
"""
