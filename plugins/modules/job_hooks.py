"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: job_hooks
short_description: Install the job cycle's hooks and settings
description:
  - Writes the job cycle's settings, the scripts that run before and after each job, the C(docker) wrapper, and the
    files that keep needrestart and unattended upgrades from interrupting a job.
  - It refuses a hook that a runner's account could not run, and someone else's file at one of its paths.
  - It does not wait for jobs.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.job_hooks
"""

EXAMPLES = r"""
- name: The hooks and settings are in place
  xpuci.runners.job_hooks:
    min_free_gib: 50
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
