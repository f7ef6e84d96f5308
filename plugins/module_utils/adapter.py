"""What the modules share: arguments in, one call into the package, result or message out."""

from collections.abc import Callable
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .xpuci.errors import XpuciError

DRAIN_TIMEOUT = {"drain_timeout": {"type": "int", "required": True}}
APT_TIMEOUT = {"apt_lock_timeout": {"type": "int", "required": True}}


def run(spec: dict[str, Any], work: Callable[[AnsibleModule], dict[str, Any]]) -> None:
    module = AnsibleModule(argument_spec=spec, supports_check_mode=True)
    try:
        result = work(module)
    except (XpuciError, OSError) as error:
        result = {"failed": True, "msg": str(error)}
    for warning in result.pop("warnings", []):
        module.warn(warning)
    (module.fail_json if result.pop("failed", False) else module.exit_json)(**result)
