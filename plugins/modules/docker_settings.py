"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: docker_settings
short_description: Merge settings into Docker's daemon.json
description:
  - Adds log rotation, CDI and live-restore where the engine has no value, and sets O(daemon_options). A key that is
    dropped gets its earlier value again. With the engine V(none), it takes back what xpuci set.
  - It reloads Docker where that is enough. It refuses an option that needs a restart which would stop other people's
    containers.
  - It waits for running jobs before it restarts Docker.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.docker_settings
"""

EXAMPLES = r"""
- name: Docker pulls from a mirror
  xpuci.runners.docker_settings:
    daemon_options:
      registry-mirrors: [https://mirror.example.com]
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
