#!/bin/bash
# Stacks the layers in /layers into a root file system, moves into it, and runs the arguments.
# Changes go to /upper. The kernel's overlay does this at once, whatever storage driver the engine has.
set -euo pipefail
root=/run/root

mkdir -p "$root" /upper/files
rm -rf /upper/work && mkdir /upper/work
lower=$(printf '%s/files\n' /layers/* | sort --reverse | paste --serial --delimiters=:)
# volatile: a throw-away host need not wait for fsync.
mount -t overlay overlay -o "lowerdir=$lower,upperdir=/upper/files,workdir=/upper/work,redirect_dir=on,volatile" "$root"

mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"
mount --rbind /dev "$root/dev"
# The kernel is the developer's. Only the network's settings are the container's own.
mount --bind "$root/proc/sys/net" "$root/proc/sys/net"
mount --rbind "$root/proc/sys" "$root/proc/sys"
mount -o remount,bind,ro "$root/proc/sys"
for file in "$root"/proc/{sysrq-trigger,kcore,kmsg}; do
    [ ! -e "$file" ] || mount --bind /dev/null "$file"
done

for folder in /opt/xpuci-lab/*; do
    [ -d "$folder" ] || continue
    mkdir -p "$root$folder"
    mount --rbind "$folder" "$root$folder"
done
# An overlay cannot hold another overlay's changes.
for folder in docker containerd; do
    mkdir -p "/upper/$folder" "$root/var/lib/$folder"
    mount --bind "/upper/$folder" "$root/var/lib/$folder"
done

cd "$root"
pivot_root . mnt
hash -r
umount --lazy /mnt
exec "$@"
