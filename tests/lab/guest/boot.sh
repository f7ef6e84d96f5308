#!/bin/bash
# What firmware, boot loader and kernel would do. Runs in the host's root, and ends by starting systemd.
set -euo pipefail
config=/opt/xpuci-lab/config

# Not in /run, where the host's own programs would find it.
mkdir -p /opt/xpuci-lab/hardware
mount -t tmpfs -o mode=755 tmpfs /opt/xpuci-lab/hardware
mount -t tmpfs -o mode=755 tmpfs /run
# Also where the engine uses cgroup v1, which systemd no longer boots on.
mount -t cgroup2 cgroup2 /sys/fs/cgroup

if [ ! -e /etc/ssh/authorized_keys ]; then
    cp --recursive --no-preserve=ownership "$config/files/." /
    chmod 600 /etc/ssh/ssh_host_ed25519_key
    rm -f /etc/machine-id && systemd-machine-id-setup
    dpkg --install "$config"/packages/*.deb
fi

python3 "$config/hardware.py" boot
exec env --ignore-environment container=docker /sbin/init
