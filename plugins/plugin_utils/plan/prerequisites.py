"""What a role needs of another. Each is refused only if the host lacks it and this run will not provide it."""

from ...module_utils.xpuci import paths
from ...module_utils.xpuci.spec.work import Work
from .host import Host


def accounts(host: Host, role: str) -> Work:
    missing = host.facts.accounts.missing_accounts
    if not missing or "accounts" in host.earlier:
        return Work()
    return _needs(role, "runner_user", f"no account {', '.join(missing)}")


def tool(host: Host, role: str) -> Work:
    """With the record of cards and seats, without which it can run no runner."""
    if not (host.facts.tool.digest or "host_tool" in host.earlier):
        return _needs(role, "smoke", f"no working {paths.TOOL}")
    if not (str(paths.HOST_CONFIG) in host.facts.files or "host_files" in host.earlier):
        return _needs(role, "smoke", f"no {paths.HOST_CONFIG}")
    return Work()


def units(host: Host, role: str) -> Work:
    if str(paths.RUNNER_UNIT_TEMPLATE) in host.facts.files or "runner_units" in host.earlier:
        return Work()
    return _needs(role, "job_cycle", f"no {paths.RUNNER_UNIT_TEMPLATE}")


def _needs(role: str, other: str, lack: str) -> Work:
    return Work(
        refusals=[
            f"The role {role} needs the role {other} first: the host has {lack}. "
            f"Put xpuci.runners.{other} before it in your playbook, or add {other} to site.yml's --tags."
        ]
    )
