"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: job_packages
short_description: Install the packages that jobs expect
description:
  - Installs the profile's packages, O(packages) and, with O(sudo), sudo.
  - It refuses an install that would remove someone's package or move their driver.
  - It waits for running jobs before it changes a package.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.job_packages
"""

EXAMPLES = r"""
- name: Jobs have cmake
  xpuci.runners.job_packages:
    packages: [cmake]
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
