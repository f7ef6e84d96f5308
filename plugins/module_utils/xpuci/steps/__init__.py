"""The host's side of a playbook: each order from the controller, turned into calls of the packages below."""
