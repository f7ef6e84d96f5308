"""A host's variables as the package wants them: plain, of their declared type, and with the roles' defaults."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from ..module_utils.xpuci.inventory import settings

ROLES = Path(__file__).resolve().parents[2] / "roles"


def _read_options() -> dict[str, Any]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    specs = (yaml.load(path.read_bytes(), loader) for path in sorted(ROLES.glob("*/meta/argument_specs.yml")))
    return {
        name: option for spec in specs for name, option in spec["argument_specs"]["main"].get("options", {}).items()
    }


# Read on import, so that the workers which Ansible forks for each task inherit it.
OPTIONS = _read_options()


class Variables(Mapping[str, Any]):
    """Each is templated only when it is read, so that a secret which a task does not need is never decrypted."""

    def __init__(self, given: Mapping[str, Any], template: Callable[[Any], Any]) -> None:
        self._given, self._template = given, template
        self._cleaned: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._cleaned:
            option = OPTIONS[name]
            value = plain(self._template(self._given[name])) if name in self._given else None
            self._cleaned[name] = settings.clean(name, value, option)
        return self._cleaned[name]

    def __contains__(self, name: object) -> bool:
        return name in OPTIONS

    def __iter__(self) -> Iterator[str]:
        return iter(OPTIONS)

    def __len__(self) -> int:
        return len(OPTIONS)


def plain(value: Any) -> Any:
    """Ansible has its own kinds of text, list and mapping."""
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    return value if value is None or isinstance(value, int | float) else "".join(str(value))
