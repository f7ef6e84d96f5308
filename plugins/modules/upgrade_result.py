"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: upgrade_result
short_description: End a host's turn in a rollout
description:
  - Notes what became of the host's upgrade, and gives back the lease that M(xpuci.runners.plan) took. That lifts the
    run's own drain, unless a change still awaits its verdict. It does not wait for jobs.
  - It does not fail, so that the playbook comes to its report.
options:
  failure:
    description: The message of the task that failed, if one did.
    type: str
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
"""

EXAMPLES = r"""
- name: The failure is noted
  xpuci.runners.upgrade_result:
    failure: "{{ ansible_failed_result.msg }}"
"""
