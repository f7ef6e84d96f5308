"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: runner_libraries
short_description: Install the libraries that GitHub's runner needs
description:
  - Installs ICU, OpenSSL, Kerberos, zlib, libatomic and the CA certificates, under the names that the host's release
    gives them.
  - It waits for running jobs before it changes a package.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.runner_libraries
"""

EXAMPLES = r"""
- name: The runner's libraries are installed
  xpuci.runners.runner_libraries:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
