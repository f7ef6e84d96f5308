"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: runners
short_description: Install, register and retire a host's runners
description:
  - Installs GitHub's runner from a verified archive, keeps each registration equal to the inventory, and retires the
    runners that the inventory has dropped.
  - The controller calls GitHub's API. The token or the App's key goes to the host only for ephemeral runners.
  - It refuses a name that belongs to a runner which this host did not register, unless O(replace) is set.
  - It waits for a runner's job before it replaces or retires that runner.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.runners
"""

EXAMPLES = r"""
- name: The runner is registered
  xpuci.runners.runners:
    url: https://github.com/example/project
    api_token: "{{ vault_github_token }}"
    labels: [large]
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
