"""Changes to the stack's packages in words: as the plan foresees them, and as the host has resolved them."""

from collections.abc import Collection, Iterable, Mapping

from ..packages import leading_numbers
from ..render.text import first_few
from . import families
from .installed import Installed
from .source_entries import Entry
from .work import Change, Kind, new_package

_NAMED = 3


def moves(after: Mapping[str, str | None], installed: Installed, theirs: Collection[str] = ()) -> list[Change]:
    """`after` has each package's next version, or None if it goes. `theirs` are those that xpuci did not install."""
    moving = {name: it for name, it in sorted(after.items()) if it != installed.versions.get(name)}
    parts = [name for name in moving if name.startswith(families.COMPILER_PREFIX) and name not in theirs]
    folded = [name for name in parts if not name.startswith(families.COMPILER)] if len(parts) > _NAMED else []
    lines = [
        _move(name, installed.versions.get(name), version, name in theirs)
        for name, version in moving.items()
        if name not in folded
    ]
    if arriving := [name for name in folded if moving[name]]:
        lines.append(Change(Kind.PACKAGE, f"the compiler's parts {first_few(arriving, _NAMED)}"))
    if going := [name for name in folded if not moving[name]]:
        lines.append(Change(Kind.REMOVAL, f"the compiler's parts {first_few(going, _NAMED)}"))
    return lines


def reinstalls(names: list[str]) -> list[Change]:
    text = f"{first_few(names, _NAMED)}: installed again, since files are missing or changed"
    return [Change(Kind.PACKAGE, text)] if names else []


def links(wanted: Mapping[str, str], found: Mapping[str, str | None]) -> list[Change]:
    return [Change(Kind.FILE, f"{link} becomes a link to {to}") for link, to in wanted.items() if found.get(link) != to]


def package(text: str, is_theirs: bool, kind: Kind = Kind.PACKAGE) -> Change:
    return Change(kind, f"{text}; xpuci did not install it" if is_theirs else text, disturbs_others=is_theirs)


def is_downgrade(before: str, after: str) -> bool:
    """`after` may be only a version's first numbers."""
    numbers = leading_numbers(after)
    return numbers < leading_numbers(before)[: len(numbers)]


def switched_off(entries: Iterable[Entry]) -> list[Change]:
    return [
        Change(
            Kind.FILE,
            f"{entry.file}: the source {' '.join(entry.addresses)} is switched off",
            disturbs_others=True,
            waits_for_jobs=False,
        )
        for entry in entries
    ]


def _move(name: str, before: str | None, after: str | None, is_theirs: bool) -> Change:
    if after is None:
        return package(f"{name} {before}", is_theirs, Kind.REMOVAL)
    if before is None:
        return package(f"{name} {after} is installed", is_theirs) if is_theirs else new_package(name, after)
    return package(f"{name} {before} -> {after}{', a downgrade' if is_downgrade(before, after) else ''}", is_theirs)
