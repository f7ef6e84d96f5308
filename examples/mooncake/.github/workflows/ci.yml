---
# An excerpt to merge into Mooncake's ci.yml, whose own `check-paths` job takes the place of `paths` here:
#  - add `build-wheel-xpu`, with `needs: [spell-check, clang-format, check-paths]` and `if: *run-ci-for-source-changes`;
#  - add it to the `needs` of `ci-gate`.
name: Build & Test (Linux)

on:
  push:
    branches: [main, "release/**"]
    paths: &sources ["mooncake-*/**", "extern/**", "scripts/**", ".github/**", CMakeLists.txt, dependencies.sh]
  pull_request:
    branches: [main, "release/**"]
    paths: *sources

permissions:
  contents: read

concurrency:
  group: ci-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  build-wheel-xpu:
    name: XPU
    uses: $/.github/workflows/ci_xpu.yml
    with:
      commit: ${{ github.sha }}

  ci-gate:
    name: CI Gate
    if: always()
    needs: [build-wheel-xpu]
    runs-on: ubuntu-24.04
    steps:
      - uses: your-org/xpuci/actions/gate@0000000000000000000000000000000000000000
        with:
          needs: ${{ toJSON(needs) }}
          # This build has no hardware to test on.
          require-tests: false
