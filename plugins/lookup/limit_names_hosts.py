"""`lookup('xpuci.runners.limit_names_hosts')`: whether `--limit` names any host or group.

Ansible takes every host if the limit only leaves hosts out, or is a file with nothing in it.
"""

from pathlib import Path
from typing import Any

from ansible.inventory.manager import split_host_pattern
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):  # type: ignore[misc]  # ansible-core has no types.
    def run(self, _terms: list[str], variables: dict[str, Any], **_: Any) -> list[bool]:
        patterns: list[str] = []
        for given in split_host_pattern(variables.get("ansible_limit") or ""):
            patterns += Path(given[1:]).read_text().split("\n") if given.startswith("@") else [given]
        return [any(pattern and not pattern.startswith("!") for pattern in map(str.strip, patterns))]
