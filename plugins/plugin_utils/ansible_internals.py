"""The few things that need more of Ansible than an action plugin usually does."""

from collections.abc import Mapping

from ansible.plugins.action.reboot import ActionModule as AnsibleReboot

from .action import Action, HostError, value_reader


def reboot(action: Action, timeout: int) -> None:
    """As the task `ansible.builtin.reboot` would."""
    task = action._task.copy()
    task.args = {"reboot_timeout": timeout}
    context = (action._play_context, action._loader, action._templar, action._shared_loader_obj)
    result = dict(AnsibleReboot(task, action._connection, *context).run(None, action.task_vars))
    if result.get("failed"):
        raise HostError(result)


def reconnect(action: Action) -> None:
    action._connection.reset()


def variables_of(action: Action, host_name: str) -> tuple[Mapping[str, object], list[str]]:
    """xpuci's variables as this task would see them on that host, and the names of all.

    `hostvars` would not do, since it lacks the variables of the play and its roles.
    """
    task = action._task
    manager = task.get_variable_manager()
    given = manager.get_vars(task.play, manager._inventory.get_host(host_name), task)
    template = action._templar.copy_with_new_env(available_variables=given).template
    return value_reader().read_all(given, template), list(given)
