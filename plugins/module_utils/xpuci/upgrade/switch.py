"""Puts sets in place from the shelf, with no repository. Doing it twice does no harm, so it can be resumed."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .. import packages, store
from ..errors import XpuciError
from ..provision import families, sources
from ..provision.apt import Apt
from . import kernel_marks, records, replacing, shelf
from .records import Plan
from .request import matches


def install(plans: Iterable[Plan], apt: Apt) -> None:
    plans = list(plans)
    apt.repair()
    installed = packages.require_installed()
    files, remove, changes = {}, [], dict[str, str | None]()
    for plan in plans:
        wanted = plan.target.packages | {name: shelf.describe(sha256)[1] for name, sha256 in plan.extras.items()}
        for name, version in wanted.items():
            found = installed.get(name)
            if name in plan.damaged or not (found and found.complete and found.version == version):
                if not shelf.is_sound(sha256 := (plan.target.files | plan.extras).get(name, "")):
                    raise XpuciError(f"The file of {name} {version} is missing from {records.FOLDER}, or is damaged.")
                files[name], changes[name] = shelf.path(sha256), version
        remove += [name for name in plan.remove if name in installed]
    replacing.announce(changes | dict.fromkeys(remove), apt)
    # First, so that a run that is cut short still owes it.
    late = [glob for plan in plans for glob in plan.target.reboot_after]
    records.owe_reboot([f"{name} takes effect at a boot" for name in (*files, *remove) if matches(name, late)])
    if any(name.startswith("linux-image-") for name in files):
        kernel_marks.keep_running(apt)
    if files or remove:
        put_in_place(files, remove, apt)
    _settle(plans, apt)


def put_in_place(files: Mapping[str, Path], remove: Sequence[str], apt: Apt) -> None:
    installed = packages.require_installed()
    is_whole = all(installed[name].complete for name in (*files, *remove) if name in installed)
    (apt.install_files if is_whole else apt.finish_files)(list(files.values()), remove)


def reverse(plan: Plan) -> Plan | None:
    if (old := plan.fallback) is None:
        return None
    added = [name for name in plan.target.packages if name not in old.packages]
    return Plan(target=old, fallback=plan.target, remove=added)


def _settle(plans: list[Plan], apt: Apt) -> None:
    installed = packages.require_installed()
    pinned = {name for plan in plans if plan.target.pinned for name in plan.target.packages}
    freed = {
        name for plan in plans if plan.fallback and plan.fallback.pinned for name in plan.fallback.packages
    } - pinned
    if gone := sorted(pinned - installed.keys()):
        raise XpuciError(f"apt removed {', '.join(gone)}, which the set needs.")
    replacing.adopt(pinned, apt)
    apt.mark("hold", sorted(pinned))
    apt.mark("unhold", [name for name in freed if name in installed and installed[name].held])
    # A rollback can lead back to the admin's own packages.
    returned = replacing.hand_over({name for plan in plans for name in plan.target.packages} - pinned, apt)
    if any(map(families.is_driver, returned)):
        sources.give_back(["intel-ppa", "intel-omix"], check_mode=False)
    replacing.forget_removed()
    for link, target in (entry for plan in plans for entry in plan.target.links.items()):
        store.make_directory(Path(link).parent)
        draft = Path(f"{link}.new")
        draft.unlink(missing_ok=True)
        draft.symlink_to(target)
        draft.replace(link)
