"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: inspection
short_description: Ask a host for its status, doctor and smoke findings
description:
  - Notes the host's answer for M(xpuci.runners.fleet_report). It does not fail for a host that cannot answer, which
    gets its row in that report.
  - It leaves a runner that has a job alone, and does not wait for it. A card that fails the smoke check is taken out
    of service.
options:
  smoke:
    description: Also run the smoke check. In check mode it is never run.
    type: bool
    default: true
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
  - xpuci.runners.options.inspection
"""

EXAMPLES = r"""
- name: The host has reported
  xpuci.runners.inspection:
    smoke_level: quick
"""
