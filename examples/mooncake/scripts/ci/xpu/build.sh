#!/bin/bash
# Builds mooncake-transfer-engine-xpu with $PYTHON, and leaves the wheel in $WHEEL_DIR. Runs as root in a container.
set -eo pipefail

COMPILER=intel-oneapi-compiler-dpcpp-cpp-2026.1
INTEL_KEY=E9BF0AFC46D6E8B7DA5882F1BAC6F0C353D04109

if ! grep -q XPU_BUILD scripts/build_wheel.sh; then
  echo "scripts/build_wheel.sh has no XPU_BUILD variant. Add one that names the package" \
    "mooncake-transfer-engine-xpu and keeps auditwheel from bundling SYCL and Level Zero." >&2
  exit 1
fi

install_tools() {
  export DEBIAN_FRONTEND=noninteractive
  apt-get install --yes --no-install-recommends ca-certificates curl git gpg gpg-agent ninja-build "$PYTHON-dev"
  # Exporting by fingerprint leaves out any other key in the download.
  curl --fail --silent --show-error --max-time 60 --retry 3 \
    https://apt.repos.intel.com/intel-gpg-keys/GPG-PUB-KEY-INTEL-SW-PRODUCTS.PUB | gpg --import
  gpg --export "$INTEL_KEY" > /usr/share/keyrings/oneapi.gpg
  echo "deb [signed-by=/usr/share/keyrings/oneapi.gpg] https://apt.repos.intel.com/oneapi all main" \
    > /etc/apt/sources.list.d/oneapi.list
  apt-get update
  apt-get install --yes --no-install-recommends "$COMPILER"
  bash dependencies.sh -y
  PATH=/usr/local/go/bin:$PATH
}

# As the other nightly wheels: the next patch release, marked with the day.
stamp_nightly_version() {
  local file=mooncake-wheel/pyproject.toml major minor patch
  IFS=. read -r major minor patch _ < <(sed -n 's/^version = "\(.*\)"$/\1/p' "$file")
  sed -i "s/^version = .*/version = \"$major.$minor.$((patch + 1)).dev$(date -u +%Y%m%d)\"/" "$file"
}

install_tools
if [[ $NIGHTLY == true ]]; then
  stamp_nightly_version
fi
# shellcheck source=/dev/null
source /opt/intel/oneapi/setvars.sh --force

cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
  -DCMAKE_C_COMPILER=icx -DCMAKE_CXX_COMPILER=icpx -DPython3_EXECUTABLE="$(command -v "$PYTHON")" \
  -DUSE_XPU=ON -DUSE_TENT=ON -DUSE_HTTP=ON -DUSE_CUDA=OFF \
  -DWITH_STORE=ON -DWITH_STORE_RUST=OFF -DBUILD_UNIT_TESTS=OFF
cmake --build build
# auditwheel finds Mooncake's own libraries in /usr/local/lib.
cmake --install build

XPU_BUILD=1 OUTPUT_DIR=dist bash scripts/build_wheel.sh
cp mooncake-wheel/dist/*.whl "$WHEEL_DIR"
