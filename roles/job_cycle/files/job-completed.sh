# shellcheck shell=bash
exec /usr/local/bin/xpuci cycle completed
