"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: oneapi_packages
short_description: Fetch a pinned DPC++ compiler
description:
  - It fetches and verifies packages while jobs run, and installs none of them. M(xpuci.runners.install_stack) does
    that.
  - It refuses to replace someone else's build of the same release, unless O(level_zero_replace_existing) is set, and
    an upgrade that could not be rolled back, unless O(allow_no_rollback) is set.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.oneapi_packages
"""

EXAMPLES = r"""
- name: The compiler is fetched
  xpuci.runners.oneapi_packages:
    version: "2025.3"
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
