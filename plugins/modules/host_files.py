"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: host_files
short_description: Record the host's cards, and which runner has which
description:
  - Writes C(/etc/xpuci/host.json), a copy of it, and the runners' environment, which only root can read.
  - It refuses runners that ask for cards or NUMA nodes that the host lacks, and someone else's file at one of these
    paths.
  - It waits for running jobs before it changes the record or the environment.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.host_files
"""

EXAMPLES = r"""
- name: The host knows its cards
  xpuci.runners.host_files:
    kernel_timeout: 120
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
