"""`lookup('xpuci.runners.become_method')`: the admin's become method, with our plugin standing in for plain sudo."""

DOCUMENTATION = r"""
name: become_method
short_description: The admin's become method, with this collection's plugin in the place of plain sudo
description:
  - Takes the host's C(ansible_become_method) from the inventory, or else the method of the command line or ansible.cfg.
  - For sudo it gives P(xpuci.runners.sudo#become), which also knows sudo-rs. Any other method stays as it is.
author: The xpuci maintainers (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Set up the runners
  hosts: runners
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
  roles: [xpuci.runners.docker]
"""

RETURN = r"""
_raw:
  description: The name of one become plugin.
  type: list
  elements: str
"""

from typing import Any

from ansible import context
from ansible.plugins.lookup import LookupBase

_SUDO = ("sudo", "ansible.builtin.sudo", "ansible.legacy.sudo")


class LookupModule(LookupBase):  # type: ignore[misc]  # ansible-core has no types.
    def run(self, _terms: list[str], variables: dict[str, Any], **_: Any) -> list[str]:
        # `hostvars` lacks the play's own variable, which calls this. The command line's default is ansible.cfg's value.
        inventory = variables["hostvars"][variables["inventory_hostname"]]
        chosen = inventory.get("ansible_become_method") or context.CLIARGS["become_method"]
        return ["xpuci.runners.sudo" if chosen in _SUDO else chosen]
