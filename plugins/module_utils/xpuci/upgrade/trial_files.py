"""The files that a kernel's trial adds to GRUB and systemd, and the one that may outlast it."""

from pathlib import Path
from shlex import quote, split

from .. import paths

# It runs right after 00_header, which sets the default, and before any entry.
GRUB_SCRIPT = Path("/etc/grub.d/01_xpuci")
GRUB_SETTINGS = Path("/etc/default/grub.d/zz-xpuci-trial.cfg")
DEADLINE_TIMER, DEADLINE, WATCHDOG = "xpuci-trial.timer", "xpuci-trial.service", "xpuci-trial-watchdog.service"
# In GRUB's environment block: the entry to start once.
ENTRY_VARIABLE = "xpuci_trial"
ARGUMENTS_VARIABLE = "$xpuci_trial_arguments"
# Reboot after a panic, and panic on an oops or a lock-up. `panic` also keeps initramfs-tools from waiting in a shell,
# and the last two do that for dracut.
_ARGUMENTS = "panic=10 oops=panic softlockup_panic=1 nmi_watchdog=panic rd.shell=0 rd.emergency=reboot"
# What those arguments set, below /proc/sys/kernel.
PANIC_SETTINGS = ("panic", "panic_on_oops", "softlockup_panic", "hardlockup_panic")
NEWEST_KERNEL = "linux-version list | linux-version sort --reverse | head -n 1"

_NOTE = "# Written by xpuci for the trial of a new kernel, and removed when the trial ends."

SETTINGS_TEXT = f"""\
{_NOTE}
# GRUB expands the variable, which is empty in every other boot.
GRUB_CMDLINE_LINUX_DEFAULT="$GRUB_CMDLINE_LINUX_DEFAULT \\{ARGUMENTS_VARIABLE}"
"""


def trial_script(proven_entry: str, candidate: str) -> str:
    """Start the proven kernel, except in the one boot for which GRUB's environment names another."""
    return f"""\
#!/bin/sh
{_NOTE}
cat <<'GRUB'
# A failed boot must not leave the menu waiting for a key.
if [ "$timeout" = -1 ]; then set timeout=5; fi
# An admin's own grub-reboot goes first.
if [ "$boot_once" != true ]; then
  set default={quote(proven_entry)}
  set xpuci_once="${ENTRY_VARIABLE}"
  if [ -n "$xpuci_once" ]; then
    set {ENTRY_VARIABLE}=
    # A trial that cannot be crossed off would come again at every boot.
    if save_env {ENTRY_VARIABLE}; then
      set default="$xpuci_once"
      set boot_once=true
      set {ARGUMENTS_VARIABLE[1:]}="xpuci.trial={candidate} {_ARGUMENTS}"
      export {ARGUMENTS_VARIABLE[1:]}
      # Without a fallback, GRUB stays at its menu if it cannot load the kernel.
      menuentry 'Give up the trial' --unrestricted {{
        reboot
      }}
      set fallback=0
    fi
  fi
fi
GRUB
"""


def pin_script(release: str, entry: str, admins_choice: str, newest: str | None) -> str:
    """Start `entry` in place of the admin's choice, until they change that or, if given, `newest` is so no longer."""
    lapse = f'[ "$({NEWEST_KERNEL})" = {quote(newest)} ] || exit 0\n' if newest else ""
    return f"""\
#!/bin/sh
# Written by xpuci, because GRUB's default is not the kernel that passed the check.
# To end that, delete this file and run update-grub.
[ -e {quote(f"/boot/vmlinuz-{release}")} ] || exit 0
{lapse}cat <<'GRUB'
{_pin_start(admins_choice)}{quote(entry)}
fi
GRUB
"""


def pinned_entry(own_section: str, admins_choice: str) -> str | None:
    """Read back what `pin_script` has put into GRUB's menu, if that still applies."""
    _, found, rest = own_section.partition(_pin_start(admins_choice))
    return split(rest)[0] if found else None


def _pin_start(admins_choice: str) -> str:
    return f'if [ "$default" = {quote(admins_choice)} ]; then\n  set default='


def units(candidate: str, deadline_seconds: int) -> dict[str, str]:
    # They must also run in a boot that sticks early, or that ends in emergency mode.
    on_trial = f"ConditionKernelCommandLine=xpuci.trial={candidate}\nDefaultDependencies=no\nIgnoreOnIsolate=yes"
    timer = f"""\
{_NOTE}
[Unit]
Description=Deadline for the kernel on trial
{on_trial}
Wants={WATCHDOG}

[Timer]
OnActiveSec={deadline_seconds}
OnUnitActiveSec=30
AccuracySec=1

[Install]
WantedBy=sysinit.target
"""
    deadline = f"""\
{_NOTE}
[Unit]
Description=Return to the proven kernel, unless a playbook is judging this one
{on_trial}

[Service]
Type=oneshot
UMask=0077
ExecStart=install --directory --mode=755 {paths.LOCKS.parent} {paths.LOCKS}
ExecStart=flock --nonblock --conflict-exit-code 0 {paths.LOCKS}/stack systemctl reboot --check-inhibitors=no
"""
    watchdog = f"""\
{_NOTE}
[Unit]
Description=Let the hardware reset the machine if the kernel on trial freezes
{on_trial}
After=systemd-udev-trigger.service
# systemd needs the device for its own watch over a shutdown.
Conflicts=shutdown.target
Before=shutdown.target

[Service]
# Ubuntu loads no watchdog driver unless it is named.
ExecStartPre=-modprobe --all --quiet wdat_wdt iTCO_wdt sp5100_tco
ExecStartPre=test -c /dev/watchdog
# Writing V turns the watchdog off. It does not open if something else feeds it already, which serves as well.
ExecStart=-sh -c 'exec 3>/dev/watchdog; trap "printf V >&3; exit" TERM; while printf . >&3; do sleep 5; done'
Restart=always
RestartSec=5
"""
    return {DEADLINE_TIMER: timer, DEADLINE: deadline, WATCHDOG: watchdog}
