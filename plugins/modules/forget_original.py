"""Documentation only. An action does the work."""

DOCUMENTATION = r"""
module: forget_original
short_description: Make a copied disk forget the machine that it came from
description:
  - On a copy of a provisioned disk, it drops the original's registrations, work folders, counts, baselines and cards.
    GitHub is not told. On any other host it does nothing.
  - The keys go for good, so it refuses while the copy could not register runners of its own.
extends_documentation_fragment:
  - xpuci.runners.task
  - xpuci.runners.task.step
  - xpuci.runners.options.forget_original
"""

EXAMPLES = r"""
- name: A copied disk forgets its original
  xpuci.runners.forget_original:
"""

RETURN = r"""
changes:
  description: One line for each change that was made or, in check mode, would be.
  returned: success
  type: list
  elements: str
"""
