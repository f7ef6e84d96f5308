"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: data_folder
short_description: Move work folders, caches and images to another disk
description:
  - Moves the runners' folders, the homes that xpuci created, the data of a Docker that xpuci installed and the
    packages kept for a rollback, and mounts each where it was. An empty O(data_folder) moves them back.
  - It refuses a folder whose disk is not mounted, has too little room, or that anyone but root could replace. What
    someone else uses stays, with a warning.
  - It waits for running jobs before it moves anything. A rerun finishes a move that was cut short.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.data_folder
"""

EXAMPLES = r"""
- name: The big folders are on the data disk
  xpuci.runners.data_folder:
    data_folder: /data/ci
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
