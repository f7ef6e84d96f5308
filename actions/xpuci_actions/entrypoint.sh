#!/bin/bash
# Runs the script in $1. When it ends, or Docker stops the container, its whole process group gets SIGTERM and
# time to release the GPU. Docker alone would signal one process and kill the workers.
set -m
bash -eo pipefail -c "$1" 2>&1 &
group=$!
set +m

trap : TERM
wait "$group"
status=$?

kill -TERM -- "-$group" 2>/dev/null
SECONDS=0
while ((SECONDS < 30)) && kill -0 -- "-$group" 2>/dev/null; do
  sleep 0.1
done
exit "$status"
