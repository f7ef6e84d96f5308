"""Sets GRUB and systemd up for a kernel's trial, and takes all of it back afterwards."""

from pathlib import Path

from .. import paths, store, systemd
from ..errors import XpuciError
from ..hardware.files import require_text, text_if_present
from ..spec.stack_records import Trial
from . import grub, trial_files

KERNEL_SETTINGS = Path("/proc/sys/kernel")


def running() -> str:
    return require_text(KERNEL_SETTINGS / "osrelease")


def panic_settings() -> dict[str, str]:
    """Those that this kernel has."""
    settings = {name: text_if_present(KERNEL_SETTINGS / name) for name in trial_files.PANIC_SETTINGS}
    return {name: value for name, value in settings.items() if value is not None}


def next_kernel() -> str | None:
    """The kernel that a plain reboot would start."""
    menu = grub.menu()
    return menu.release_at(trial_files.pinned_entry(menu.own_section, menu.default) or menu.default)


def prepare(trial: Trial, deadline_seconds: int) -> None:
    """Call this before the new kernel is installed, which would make it the default."""
    proven = _entry(grub.menu(), trial.proven).path
    for name, text in trial_files.units(trial.candidate, deadline_seconds).items():
        store.write_atomically(paths.SYSTEMD_UNITS / name, text.encode())
    systemd.systemctl("enable", trial_files.DEADLINE_TIMER)
    store.write_atomically(trial_files.GRUB_SETTINGS, trial_files.SETTINGS_TEXT.encode())
    store.write_atomically(trial_files.GRUB_SCRIPT, trial_files.trial_script(proven, trial.candidate).encode(), 0o755)
    _update_grub()
    menu = grub.menu()
    if proven not in menu.own_section or trial_files.ARGUMENTS_VARIABLE not in _entry(menu, trial.proven).arguments:
        raise XpuciError(
            f"update-grub did not take up {trial_files.GRUB_SCRIPT} and {trial_files.GRUB_SETTINGS}, so a bad kernel "
            "could not be undone. Look for a later file in the second's folder that sets GRUB_CMDLINE_LINUX_DEFAULT."
        )


def arm(trial: Trial) -> None:
    """Make the next boot the trial."""
    _edit_environment("set", f"{trial_files.ENTRY_VARIABLE}={_entry(grub.menu(), trial.candidate).path}")


def is_armed() -> bool:
    return bool(grub.variable(trial_files.ENTRY_VARIABLE, grub.environment()))


def renew_deadline() -> None:
    """A playbook has come, and must not be rebooted on its way to judging the kernel."""
    if (paths.SYSTEMD_UNITS / trial_files.DEADLINE_TIMER).exists():
        systemd.systemctl("try-restart", trial_files.DEADLINE_TIMER)


def disarm() -> None:
    _edit_environment("unset", trial_files.ENTRY_VARIABLE)


def end(trial: Trial, keep: str) -> None:
    """Leave `keep` as the default, and the host otherwise as if there had been no trial."""
    disarm()
    menu = grub.menu()
    entry, default = menu.entry_of(keep), menu.release_at(menu.default)
    if entry is None or default == keep:
        trial_files.GRUB_SCRIPT.unlink(missing_ok=True)
    else:
        # A choice that names no kernel follows the newest, and must go on doing so, for security updates.
        is_fixed = default is not None and default in menu.default
        newest = None if is_fixed else grub.run("sh", "-c", trial_files.NEWEST_KERNEL).strip()
        script = trial_files.pin_script(keep, entry.path, menu.default, newest)
        store.write_atomically(trial_files.GRUB_SCRIPT, script.encode(), 0o755)
    trial_files.GRUB_SETTINGS.unlink(missing_ok=True)
    _update_grub()
    _remove_units()
    if running() == trial.candidate:
        # From here on the kernel runs jobs, and an oops in one must not restart the host.
        for name, value in trial.panic_settings.items():
            if (KERNEL_SETTINGS / name).exists():
                (KERNEL_SETTINGS / name).write_text(value)


def unpin() -> None:
    """Let GRUB's own default count again."""
    trial_files.GRUB_SCRIPT.unlink()
    _update_grub()


def _remove_units() -> None:
    names = (trial_files.DEADLINE_TIMER, trial_files.DEADLINE, trial_files.WATCHDOG)
    if present := [name for name in names if (paths.SYSTEMD_UNITS / name).exists()]:
        systemd.systemctl("disable", "--now", "--no-reload", *present)
        for name in present:
            (paths.SYSTEMD_UNITS / name).unlink()
        systemd.systemctl("daemon-reload")


def _entry(menu: grub.Menu, release: str) -> grub.Entry:
    if entry := menu.entry_of(release):
        return entry
    raise XpuciError(f"GRUB's menu has no entry for kernel {release}. Run `update-grub` to see why.")


def _update_grub() -> None:
    grub.run("update-grub")
    grub.run("sync", "--file-system", str(grub.FOLDER))


def _edit_environment(*edit: str) -> None:
    grub.run("grub-editenv", str(grub.FOLDER / "grubenv"), *edit)
    grub.run("sync", "--file-system", str(grub.FOLDER))
