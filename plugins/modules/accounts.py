"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: accounts
short_description: Create the accounts that run jobs
description:
  - Gives each runner a non-root account with its groups and, where wanted, its Hugging Face files. An account of
    xpuci's that no runner uses any more loses its rights, and keeps its home.
  - It refuses an account with the default name that xpuci did not create. Name that account in O(name) to lend it.
  - It waits for running jobs before it changes users or groups.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.accounts
"""

EXAMPLES = r"""
- name: Each runner has its account and groups
  xpuci.runners.accounts:
    groups: [kvm]
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
