"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: runners_online
short_description: Start the runners, and wait until each listens
description:
  - Enables and starts each runner's unit, lifts the run's own drain, and prints the host's summary. It runs every
    time, except in check mode.
  - It fails, with the cause, if a runner is neither online nor drained. It lifts no one else's drain.
options:
  may_register:
    description: If a runner does not come online, register again those that GitHub has dropped, and try once more.
    type: bool
    default: false
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.runners_online
"""

EXAMPLES = r"""
- name: Each runner listens for jobs
  xpuci.runners.runners_online:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
