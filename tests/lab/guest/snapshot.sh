#!/bin/bash
# Prints a line for each thing that people can own on a host: its kind and name, a tab, and its state.
# The arguments are units whose processes count too.
set -euo pipefail -o noglob
tab=$'\t'

folders="/etc /home /root /srv /usr/local /var/spool"
# Docker's store is read through Docker, and the lists of accounts entry by entry.
passed_over="/srv/docker /etc/passwd /etc/group /etc/*shadow /etc/sub?id"
# ldconfig, Ansible and sudo write these for themselves.
passed_over+=" /etc/ld.so.cache /home/*/.ansible /root/.ansible /home/*/.sudo_as_admin_successful"
prune=(-regex '/etc/[a-z]*-')
for path in $passed_over; do prune+=(-o -path "$path"); done
walk() {
    # shellcheck disable=SC2086
    find $folders \( "${prune[@]}" \) -prune -o "$@"
}
walk -printf 'file %p\t%M %U:%G %l\n'
walk -type f -print0 | xargs --null sha256sum --zero | tr '\0' '\n' | sed -E 's/^(\w+)  (.*)/content \2\t\1/'

# shellcheck disable=SC2016
dpkg-query --show --showformat '${db:Status-Status} ${Package}\t${Version}\n' | sed -n 's/^installed/package/p'
apt-mark showhold | sed 's/.*/hold &\theld/'
apt-mark showauto | sed 's/.*/mark &\tauto/'
apt-mark showmanual | sed 's/.*/mark &\tmanual/'

sed -E 's/^([^:]+):x:/user \1\t/' /etc/passwd
while IFS=: read -r group _ id members; do
    echo "group $group$tab$id"
    for member in ${members//,/ }; do echo "member $member $group${tab}yes"; done
done </etc/group

docker images --all --no-trunc --format "image {{.ID}} {{.Repository}}:{{.Tag}}${tab}present"
docker volume ls --format "volume {{.Name}}${tab}present"
docker ps --all --quiet | xargs --no-run-if-empty docker inspect \
    --format "container {{.Name}}$tab{{.Id}} {{.State.Status}} {{.State.Pid}} {{.State.StartedAt}}"

for unit; do echo "unit $unit$tab$(systemctl show --value --property MainPID "$unit")"; done
