#!/bin/bash
# Turns a fresh Debian root into a server that boots in a container. Runs inside that root.
set -euo pipefail

useradd --create-home --shell /bin/bash --uid 1000 admin
echo 'admin ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/admin
# udev would have made this group, with whichever id was free.
groupdel render 2>/dev/null || true
groupadd --system --gid 109 render

# These would act on the developer's kernel, or on their own schedule.
systemctl mask systemd-sysctl.service systemd-modules-load.service systemd-binfmt.service systemd-pstore.service \
    proc-sys-fs-binfmt_misc.automount sys-kernel-{config,debug,tracing}.mount sys-fs-fuse-connections.mount \
    dev-hugepages.mount modprobe@.service systemd-remount-fs.service console-getty.service getty.target \
    apt-daily.timer apt-daily-upgrade.timer fstrim.timer e2scrub_all.timer e2scrub_reap.service
mkdir -p /etc/systemd/journald.conf.d
printf '[Journal]\nReadKMsg=no\nAudit=\n' >/etc/systemd/journald.conf.d/lab.conf

rm -f /etc/ssh/ssh_host_* /etc/apt/sources.list /etc/apt/apt.conf.d/99mmdebstrap /etc/resolv.conf
cat >/etc/ssh/sshd_config.d/lab.conf <<CONFIG
HostKey /etc/ssh/ssh_host_ed25519_key
AuthorizedKeysFile /etc/ssh/authorized_keys
MaxSessions 100
CONFIG
echo LANG=C.UTF-8 >/etc/locale.conf
