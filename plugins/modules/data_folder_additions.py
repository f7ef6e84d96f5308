"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: data_folder_additions
short_description: Move a new engine's data and new homes to the data disk
description:
  - Does what M(xpuci.runners.data_folder) does, for the folders that exist only once Docker is installed and the
    accounts are made.
  - It has the same refusals, and also waits for running jobs before it moves anything.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.data_folder_additions
"""

EXAMPLES = r"""
- name: New homes are on the data disk too
  xpuci.runners.data_folder_additions:
    data_folder: /data/ci
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
