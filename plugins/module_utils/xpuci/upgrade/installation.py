"""Puts sets in place from the deb cache, with no repository. Doing it twice does no harm, so it can be resumed."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .. import packages, store
from ..errors import XpuciError
from ..provision import sources
from ..provision.apt import Apt
from ..spec import families, stack_records
from ..spec.request import takes_a_boot
from ..spec.stack_records import Plan
from . import deb_cache, kernel_marks, replacing


def install(plans: Iterable[Plan], apt: Apt) -> None:
    plans = list(plans)
    apt.repair()
    installed = packages.require_installed()
    files, remove, changes = {}, [], dict[str, str | None]()
    for plan in plans:
        wanted = plan.target.packages | deb_cache.versions_in(plan.extras)
        for name, version in wanted.items():
            found = installed.get(name)
            if name in plan.damaged or not (found and found.complete and found.version == version):
                if not deb_cache.is_sound(sha256 := (plan.target.files | plan.extras).get(name, "")):
                    raise XpuciError(
                        f"The file of {name} {version} is missing from {stack_records.FOLDER}, or is damaged."
                    )
                files[name], changes[name] = deb_cache.path(sha256), version
        remove += [name for name in plan.remove if name in installed]
    replacing.announce(changes | dict.fromkeys(remove), apt)
    # First, so that a run that is cut short still owes it.
    late = [glob for plan in plans for glob in plan.target.reboot_after]
    stack_records.owe_reboot(takes_a_boot(late, [*files, *remove]))
    if any(name.startswith("linux-image-") for name in files):
        kernel_marks.keep_running(apt)
    if files or remove:
        put_in_place(files, remove, apt)
    _settle(plans, apt)


def put_in_place(files: Mapping[str, Path], remove: Sequence[str], apt: Apt) -> None:
    installed = packages.require_installed()
    is_whole = all(installed[name].complete for name in (*files, *remove) if name in installed)
    (apt.install_files if is_whole else apt.finish_files)(list(files.values()), remove)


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
