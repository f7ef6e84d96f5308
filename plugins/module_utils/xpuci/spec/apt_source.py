"""An apt source that xpuci wants, and how it stands to those that others have added."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from . import source_entries
from .source_entries import Entry


@dataclass(frozen=True)
class Source:
    name: str
    url: str
    suite: str
    component: str
    key_url: str
    key_fingerprints: list[str]
    # The variable that lists them, for errors to name.
    key_variable: str

    @property
    def origin(self) -> str:
        """As `apt-cache madison` prints it, in the form of `source_entries.address`."""
        return f"{source_entries.address(self.url)} {self.suite}/{self.component}"

    def twins(self, entries: Iterable[Entry]) -> list[Entry]:
        """apt refuses to run when two entries for one repository name different keys, so ours yields to these."""
        return [entry for entry in entries if entry.is_for(self.url, self.suite)]

    def complaint(self, entries: Iterable[Entry]) -> str | None:
        twins = self.twins(entries)
        if not twins or any(self.component in twin.components for twin in twins):
            return None
        return (
            f"{twins[0].file} has an entry for {source_entries.address(self.url)} {self.suite} that offers no packages "
            f"of the component {self.component}, and apt takes no second entry with another key. Add that component "
            "to it, or comment it out."
        )


def rivals(entries: Iterable[Entry], wanted: Collection[Source], conflicting: Sequence[str]) -> list[Entry]:
    """The entries at the addresses of `conflicting` that stand in for none of `wanted`."""
    return [it for it in entries if it.is_within(conflicting) and not any(source.twins([it]) for source in wanted)]
