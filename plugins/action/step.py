"""The action of every step that is one order. meta/runtime.yml lists their modules."""

from ..plugin_utils.step_action import StepAction


class ActionModule(StepAction):
    pass
