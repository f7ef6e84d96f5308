"""Whether `--limit` names any host or group."""

from pathlib import Path

from ansible.inventory.manager import split_host_pattern


def names_hosts(limit: str | None) -> bool:
    """Ansible takes every host if the limit only leaves hosts out, or is a file with nothing in it."""
    patterns: list[str] = []
    for given in split_host_pattern(limit or ""):
        patterns += Path(given[1:]).read_text().split("\n") if given.startswith("@") else [given]
    return any(pattern and not pattern.startswith("!") for pattern in map(str.strip, patterns))
