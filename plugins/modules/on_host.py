"""Carries out one order from an action of this collection."""

DOCUMENTATION = r"""
module: on_host
short_description: Carry out one order from an action of this collection; not for tasks
description:
  - The one module that runs on a host. Each action sends it typed orders, whose form may change in any release.
  - An order that carries a lease stops as soon as its run has lost the host. One that would disturb a job waits for it.
  - Once a playbook has made its plan, it sends the same orders to C(xpuci order), which starts sooner.
author: The xpuci maintainers (!UNKNOWN)
options:
  order:
    description: The name of a class in C(module_utils/xpuci/spec/orders.py).
    type: str
    required: true
  request:
    description: A JSON list of the order's fields and its terms. It may hold a secret, and is never logged.
    type: str
    required: true
attributes:
  check_mode:
    description: In check mode the actions send only orders that read, or that have a dry run.
    support: partial
    details: Any other order is carried out.
  diff_mode:
    description: The action makes the diff from the answer.
    support: none
"""

EXAMPLES = r"""
- name: A task names a step, whose action calls this module
  xpuci.runners.host_tool:
"""

RETURN = r"""
answer:
  description: A JSON object with the order's C(reply), and C(has_waited), which says whether it waited for a job.
  returned: success
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.xpuci.steps import serving


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "order": {"type": "str", "required": True},
            "request": {"type": "str", "required": True, "no_log": True},
        },
        supports_check_mode=True,
    )
    result = serving.serve(module.params["order"], module.params["request"], module.check_mode)
    if result.get("failed"):
        module.fail_json(msg=result["msg"])
    module.exit_json(**result)


if __name__ == "__main__":
    main()
