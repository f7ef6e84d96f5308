"""Takes values over from Ansible: with their templates filled in, their vaults opened, and as plain Python."""

import datetime
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass

from ansible import errors
from ansible.errors import AnsibleError, AnsibleUndefinedVariable

from . import unquoted
from .options import OPTIONS
from .unquoted import Origin, Unreadable

# What `omit` becomes: before ansible-core 2.19 a text that starts like this, and since then an error.
_OMITTED_TEXT = "__omit_place_holder__"
_OMITTED_ERROR = getattr(errors, "AnsibleValueOmittedError", ())


@dataclass(frozen=True)
class Reader:
    origin_of: Callable[[object], Origin | None]
    # Each --extra-vars as it stood on the command line.
    extra_vars: Sequence[str]

    def read_all(
        self, variables: Mapping[str, object], template: Callable[[object], object], but: Container[str] = ()
    ) -> dict[str, object]:
        """Those that are xpuci's."""
        return {
            name: self.read(lambda: template(variables[name]))  # noqa: B023
            for name in OPTIONS
            if name in variables and name not in but
        }

    def read(self, fetch: Callable[[], object]) -> object:
        """Ansible's own messages are not passed on, since they may quote the template, and with it a secret."""
        try:
            value = fetch()
            return None if _is_omitted(value) else self.plain(value)
        except AnsibleUndefinedVariable as error:
            missing = str(error).splitlines()[0].rpartition(": ")[2].rstrip(".")
            return Unreadable(f"has a template in which {missing:.120}. Define that, or correct its name.")
        except AnsibleError as error:
            if isinstance(error, _OMITTED_ERROR):
                return None
            if "decrypt" in str(error).lower():
                return Unreadable("cannot be decrypted. Give its vault's password, for instance with --ask-vault-pass.")
            return Unreadable(
                "has a template that fails. Correct it or, if the braces are part of the value, put !unsafe before it."
            )

    def plain(self, value: object, key: object = None) -> object:
        if isinstance(value, Mapping):
            return {self.plain(name): self.plain(it, name) for name, it in value.items() if not _is_omitted(it)}
        if isinstance(value, list | tuple):
            return [self.plain(entry) for entry in value if not _is_omitted(entry)]
        if isinstance(value, bool):
            origin = self.origin_of(key)
            return unquoted.boolean(value, origin, self.extra_vars) if origin else value
        if isinstance(value, int | float):
            bare, origin = int(value) if isinstance(value, int) else float(value), self.origin_of(value)
            return unquoted.number(bare, origin, self.extra_vars) if origin else bare
        if value is None or isinstance(value, datetime.datetime):
            return value
        # str() alone would keep Ansible's own kind of text.
        return "".join(str(value))


def _is_omitted(value: object) -> bool:
    return isinstance(value, str) and value.startswith(_OMITTED_TEXT)
