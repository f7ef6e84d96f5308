"""GitHub as its REST API shows it. Runs on the controller, and on a host only for ephemeral runners."""
