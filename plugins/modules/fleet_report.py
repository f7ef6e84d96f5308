"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: fleet_report
short_description: Print the fleet's table, and write it as JSON and as a page
description:
  - Reports what M(xpuci.runners.inspection) has noted for each host of the play, and writes C(fleet.json) and
    C(fleet.html) on the controller, except in check mode. It contacts no host. Run it once for the play.
  - It fails if a host is unhealthy or did not answer.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.no_diff
  - xpuci.runners.options.fleet_report
"""

EXAMPLES = r"""
- name: The fleet is healthy
  xpuci.runners.fleet_report:
    report_folder: reports
  run_once: true
"""
