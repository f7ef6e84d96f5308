# shellcheck shell=bash
# A hook that merely fails would still let `if: always()` steps run. Ending the worker stops them all.
# It is done here, and not in the tool, so that a tool which cannot start refuses the job too.
if ! /usr/local/bin/xpuci cycle started; then
    # The worker needs a moment to pass the reason on to the job's log.
    sleep 1
    kill -TERM "$PPID"
    sleep 60
    exit 1
fi
