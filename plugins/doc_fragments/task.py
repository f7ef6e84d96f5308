"""What the documentation of several modules shares."""


class ModuleDocFragment:
    # ansible-test wants a GitHub account or this mark after an author.
    DOCUMENTATION = r"""
author: The xpuci maintainers (!UNKNOWN)
options: {}
notes:
  - It is a task of this collection's roles and playbooks. Prefer those to calling it yourself.
  - An option that stands for a variable has that variable's value if it is left out.
    C(ansible-doc -t role xpuci.runners.ROLE) gives the defaults.
"""

    STEP = r"""
options: {}
notes:
  - In this collection's playbooks it looks its step up in the plan of M(xpuci.runners.plan), and calls the host only
    if the step is due or the plan has gone stale.
  - In any other playbook it first reads the host and plans its own role, and holds the host's lease while it acts.
    If the host lacks what another role provides, it names that role and changes nothing.
attributes:
  check_mode:
    description: Reports what is planned, and changes nothing.
    support: full
  diff_mode:
    description: Lists each change, with the text before and after where there is one. It shows no secret.
    support: full
"""

    CHANGING = r"""
options: {}
attributes:
  check_mode:
    description: Reports what would change, and changes nothing.
    support: full
  diff_mode:
    description: Lists each change.
    support: full
"""

    NO_DIFF = r"""
options: {}
attributes:
  check_mode:
    description: Runs, and changes nothing on the host.
    support: full
  diff_mode:
    description: It reports no change, so it has no diff.
    support: none
"""
