"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: install_stack
short_description: Install the kernel side, driver set and compiler as one, and prove or undo that
description:
  - Installs what M(xpuci.runners.kernel_packages), M(xpuci.runners.level_zero_packages) and
    M(xpuci.runners.oneapi_packages) have fetched. It first waits for running jobs and measures a baseline, and
    afterwards checks the host again.
  - If the install or the check fails, or a speed falls by more than O(slowdown_limit), it goes back to the earlier
    packages and fails.
  - It reboots only with O(allow_reboot). Otherwise it fails, says that a reboot is owed, and leaves the host drained.
    Where GRUB allows it, a new kernel boots once, on trial.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.install_stack
"""

EXAMPLES = r"""
- name: What was fetched is installed and proven
  xpuci.runners.install_stack:
    allow_reboot: true
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
