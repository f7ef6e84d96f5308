"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: host_tool
short_description: Install the xpuci command
description:
  - Packs this collection's Python package into one file, and installs it as C(/usr/local/bin/xpuci).
  - It does not wait for jobs.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
"""

EXAMPLES = r"""
- name: The host tool is installed
  xpuci.runners.host_tool:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
