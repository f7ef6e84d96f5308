"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: level_zero_packages
short_description: Fetch a matched set of Level Zero loader, runtime and compiler back end
description:
  - Chooses the set on the given route. A host without cards needs none. It fetches and verifies packages while jobs
    run, and installs none of them. M(xpuci.runners.install_stack) does that.
  - It refuses a runtime that is too old for a card, a driver that xpuci did not install, unless O(replace_existing)
    is set, and an upgrade that could not be rolled back, unless O(allow_no_rollback) is set.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.level_zero_packages
"""

EXAMPLES = r"""
- name: The driver set is fetched
  xpuci.runners.level_zero_packages:
    route: release
    version: "26.35"
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
