---
name: PR Test (XPU)

on:
  push:
    branches: [main]
    paths: &sources ["python/**", "test/**", "scripts/ci/intel/**", docker/xpu.Dockerfile, ".github/workflows/*-xpu.yml"]
  pull_request:
    branches: [main]
    paths: *sources
  workflow_dispatch:

permissions:
  contents: read

# A newer push replaces a run that waits, never one that is on the hardware.
concurrency:
  group: pr-test-xpu-${{ github.ref }}

jobs:
  test:
    name: XPU
    uses: $/.github/workflows/_test-xpu.yml
    with:
      suite: per-commit
      gpus: 1

  gate:
    name: XPU Gate
    if: always()
    needs: [test]
    runs-on: ubuntu-24.04
    steps:
      - uses: your-org/xpuci/actions/gate@0000000000000000000000000000000000000000
        with:
          needs: ${{ toJSON(needs) }}
