"""Many hosts at a glance: one report on the controller, and metrics on each host."""
