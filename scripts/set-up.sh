# shellcheck shell=bash
# Sourced by the other scripts. It moves to the checkout, and gives them .venv and, on request, Docker.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
invocation=("scripts/$(basename "$0")" "$@")

fail() {
    echo "$*" >&2
    exit 2
}

consents() {
    local answer=""
    read -r -p "$1 [y/N] " answer || true
    [[ $answer == [yY]* ]]
}

# install_with_consent WHAT PACKAGE...
install_with_consent() {
    local what=$1 as_root=()
    shift
    command -v apt-get >/dev/null || fail "$what is missing. Install it, and run this again."
    consents "$what is missing. Install it with \`apt-get install $*\`?" ||
        fail "$what is missing, and nothing was installed. Install it, and run this again."
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes "$@"
}

need_docker() {
    if ! command -v docker >/dev/null; then
        install_with_consent Docker docker.io
    fi
    if ! docker info >/dev/null 2>&1 && [ -S /var/run/docker.sock ] && [ ! -w /var/run/docker.sock ] &&
        [[ " $(id -nG) " != *" docker "* ]] && consents "Add $(id -un) to the docker group, which is root in effect?"; then
        sudo usermod --append --groups docker "$(id -un)"
        # A group counts from the next login, and sudo gives it now. sudo-rs has no --preserve-env, and a command
        # line is no place for tokens, so the new shell reads the environment from this one.
        # shellcheck disable=SC2016
        sudo --user "$(id -un)" bash -c 'mapfile -d "" <"$0"; export "${MAPFILE[@]}" 2>/dev/null; exec "$@"' \
            "/proc/$$/environ" "${invocation[@]}"
        exit
    fi
    docker info >/dev/null 2>&1 ||
        fail "Docker does not answer this user. Start it, or run \`sudo usermod -aG docker $(id -un)\` and log in again."
    command -v ssh >/dev/null || install_with_consent ssh openssh-client
}

need_python() {
    if ! cmp --silent requirements-dev.txt .venv/requirements-dev.txt; then
        python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "This needs python3 to be 3.11 or later."
        python3 -c 'import ensurepip' 2>/dev/null || install_with_consent "Python's venv" python3-venv
        echo "Installing the Python tools into .venv"
        python3 -m venv .venv
        .venv/bin/pip install --quiet --disable-pip-version-check --constraint requirements-dev.txt uv
        .venv/bin/uv pip install --quiet --compile-bytecode --python .venv --requirement requirements-dev.txt
        cp requirements-dev.txt .venv/
    fi
    export PATH="$PWD/.venv/bin:$PATH" PYTHONPATH="$PWD/tests:$PWD"
}
