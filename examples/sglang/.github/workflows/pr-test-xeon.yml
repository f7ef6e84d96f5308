---
name: PR Test (Xeon)

on:
  push:
    branches: [main]
    paths: &sources ["python/**", "test/**", "scripts/ci/intel/**", docker/xeon.Dockerfile, ".github/workflows/*-xeon.yml"]
  pull_request:
    branches: [main]
    paths: *sources
  workflow_dispatch:
    inputs:
      ver-torch:
        description: The version of PyTorch. Empty keeps the one that SGLang pins.
        type: string

permissions:
  contents: read

# A newer push replaces a run that waits, never one that is on the hardware.
concurrency:
  group: pr-test-xeon-${{ github.ref }}

jobs:
  test:
    name: Xeon
    uses: $/.github/workflows/_test-xeon.yml
    with:
      amx: require
      ver-torch: ${{ inputs.ver-torch }}

  gate:
    name: Xeon Gate
    if: always()
    needs: [test]
    runs-on: ubuntu-24.04
    steps:
      - uses: your-org/xpuci/actions/gate@0000000000000000000000000000000000000000
        with:
          needs: ${{ toJSON(needs) }}
