# shellcheck shell=bash
# Source this in a step that needs icpx. It is in no job's environment by default: it breaks PyTorch's wheels.
# Unlike setvars.sh, it gives the pinned compiler and not the newest, and it works under `set -eu`.

_xpuci_oneapi() {
    local - script
    set +eu
    for script in /opt/intel/oneapi/*/latest/env/vars.sh; do
        [ "$script" = /opt/intel/oneapi/compiler/latest/env/vars.sh ] || [ ! -f "$script" ] || . "$script"
    done
    . "$(readlink -f /etc/xpuci/compiler)/env/vars.sh"
    export ONEAPI_ROOT=/opt/intel/oneapi
}
_xpuci_oneapi
unset -f _xpuci_oneapi
