"""Ansible's own sudo plugin, with all of its settings, taught the words of sudo-rs, which is Ubuntu 26.04's sudo.

ansible-core before 2.21.6 does not recognise its password prompt, and times out.
"""

from ansible.plugins.become import sudo

# Ansible reads a plugin's options from this name, and they differ between its releases. ansible-doc cannot read an
# assignment of it, and with an import it turns to sudo.yml.
from ansible.plugins.become.sudo import DOCUMENTATION  # noqa: F401


class BecomeModule(sudo.BecomeModule):  # type: ignore[misc]  # ansible-core has no types.
    fail = (*sudo.BecomeModule.fail, "sudo: Authentication failed")
    missing = (*sudo.BecomeModule.missing, "sudo: interactive authentication is required")

    def check_password_prompt(self, b_output: bytes) -> bool:
        """sudo-rs does not show the prompt as it is given, but as `[sudo: PROMPT] Password:`."""
        return bool(super().check_password_prompt(b_output.replace(b"[sudo: ", b"")))
