"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: docker_packages
short_description: Install Docker
description:
  - Installs Docker CE or the distribution's engine, or keeps the one that is there.
  - On a host with no trace of an engine, it writes xpuci's defaults to daemon.json before the engine's first start,
    unless O(live_restore) or O(daemon_options) is set.
  - It refuses to take the place of another engine, containerd, runc or podman-docker, and to change Docker's packages
    while other people's containers run.
  - It waits for running jobs before it changes a package.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.docker_packages
"""

EXAMPLES = r"""
- name: Docker is installed
  xpuci.runners.docker_packages:
    engine: distro
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
