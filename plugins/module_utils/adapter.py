"""What the modules share: arguments in, one call into the package, result or message out."""

import contextlib
import socket
from collections.abc import Callable
from functools import partial
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .xpuci import fence
from .xpuci.cycle import service, stop_timeout
from .xpuci.errors import XpuciError
from .xpuci.provision import lease

DRAIN_TIMEOUT = {"drain_timeout": {"type": "int", "required": True}}
APT_TIMEOUT = {"apt_lock_timeout": {"type": "int", "required": True}}
# The run for which the module changes the host. Its action adds this: see plugin_utils/leasing.py.
_LEASE = {"leased_to": {"type": "dict"}}


def run(spec: dict[str, Any], work: Callable[[AnsibleModule], dict[str, Any]]) -> None:
    module = AnsibleModule(argument_spec=spec | _LEASE, supports_check_mode=True)
    try:
        with _fenced(module.params["leased_to"]):
            result = service.with_a_fresh_plan(partial(work, module))
    except (XpuciError, OSError, fence.ReplacedError) as error:
        result = {"failed": True, "msg": str(error)}
    for warning in result.pop("warnings", []):
        # Ansible shows a warning once, however many hosts give it, and does not say which did.
        module.warn(f"{socket.gethostname()}: {warning}")
    (module.fail_json if result.pop("failed", False) else module.exit_json)(**result)


def _fenced(holder: dict[str, Any] | None) -> contextlib.AbstractContextManager[None]:
    if holder is None:
        return contextlib.nullcontext()
    # Any package's scripts may reload systemd.
    return fence.standing(partial(lease.require, lease.Run(**holder)), stop_timeout.cover_older_supervisors)
