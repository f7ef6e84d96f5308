"""Every step of site.yml, in its order. A step is one task of a role, and has that task's module's name."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from ...module_utils.xpuci.spec.orders import InstallSoftware, Order, WriteFiles
from ...module_utils.xpuci.spec.work import Work
from . import accounts, data_folder, files, preflight, prerequisites, runners, smoke, software, stack, tool
from .host import Host


@dataclass(frozen=True)
class Step:
    name: str
    role: str
    # How the host differs from the inventory.
    work: Callable[[Host], Work]
    # What the host is told where it does. None if the step's action has to talk with the host.
    order: Callable[[Host], Order] | None = None
    # The other roles that need it. In site.yml its task has the tag `always`, and the plan says whether it runs.
    also_with: tuple[str, ...] = ()
    # A tag that selects or skips it apart from its roles.
    own_tag: str | None = None
    # False if the inventory leaves it nothing to do, whatever has become of the host since the plan.
    can_have_work: Callable[[Host], bool] = lambda _: True
    # False if no earlier step can change what it looks at.
    is_moved_by_others: bool = True


def _packages(name: str, role: str) -> Step:
    return Step(name, role, partial(stack.packages_work, role), partial(stack.packages, role))


def _writing(name: str, role: str, order: Callable[[Host], WriteFiles]) -> Step:
    return Step(name, role, partial(files.work, order), order, is_moved_by_others=False)


def _installing(name: str, role: str, order: Callable[[Host], InstallSoftware]) -> Step:
    def work(host: Host) -> Work:
        return software.work(order(host), host)

    return Step(name, role, work, order, can_have_work=lambda host: not software.is_empty(order(host)))


def _runner_units(host: Host) -> Work:
    return files.work(files.runner_units, host) + prerequisites.tool(host, "job_cycle")


_IN_ORDER = (
    Step("forget_original", "actions_runner", runners.forgetting, runners.forget_order, also_with=("smoke",)),
    Step(
        "data_folder",
        "job_cycle",
        data_folder.work,
        data_folder.order,
        also_with=tuple(preflight.ROLES),
        own_tag="data_folder",
    ),
    _packages("kernel_packages", "intel_gpu"),
    Step("kernel_holds", "intel_gpu", stack.kernel_holds_work, stack.kernel_holds, is_moved_by_others=False),
    _packages("level_zero_packages", "level_zero"),
    _packages("oneapi_packages", "oneapi"),
    _writing("oneapi_script", "oneapi", files.oneapi_script),
    _installing("docker_packages", "docker", software.docker_packages),
    Step(
        "docker_settings",
        "docker",
        software.docker_settings_work,
        lambda host: software.docker_settings(host.settings),
        is_moved_by_others=False,
    ),
    _installing("job_packages", "runner_user", software.job_packages),
    Step("accounts", "runner_user", accounts.work, accounts.order),
    Step("sudoers", "runner_user", files.sudoers_work, files.sudoers, is_moved_by_others=False),
    Step(
        "data_folder_additions",
        "runner_user",
        data_folder.additions,
        data_folder.order,
        also_with=("docker",),
        own_tag="data_folder",
        can_have_work=data_folder.can_have_additions,
    ),
    Step("host_tool", "smoke", tool.work, tool.order, is_moved_by_others=False),
    _writing("host_files", "smoke", files.host_files),
    Step("install_stack", "intel_gpu", stack.unfinished_work, also_with=tuple(stack.ROLES)),
    Step("smoke_check", "smoke", smoke.work, smoke.order),
    _writing("job_hooks", "job_cycle", files.job_hooks),
    Step("runner_units", "job_cycle", _runner_units, files.runner_units, is_moved_by_others=False),
    Step(
        "runner_libraries",
        "actions_runner",
        software.runner_libraries_work,
        software.runner_libraries,
        is_moved_by_others=False,
    ),
    Step("runners", "actions_runner", runners.registering),
    Step("runners_online", "actions_runner", runners.going_online),
)
STEPS = {step.name: step for step in _IN_ORDER}


def of_roles(roles: Collection[str]) -> list[Step]:
    """What one of our playbooks with these roles does. Whichever they are, it ends by starting the runners."""
    return [step for step in STEPS.values() if step.role in roles or (roles and step.name == "runners_online")]
