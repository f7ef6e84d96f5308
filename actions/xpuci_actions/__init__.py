"""The logic of the actions in the folders beside this one."""
