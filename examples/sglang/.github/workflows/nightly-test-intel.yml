---
name: Nightly Test (Intel)

on:
  schedule:
    - cron: "0 15 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: nightly-test-intel-${{ github.ref }}

jobs:
  xpu:
    name: XPU
    if: github.repository == 'sgl-project/sglang'
    uses: $/.github/workflows/_test-xpu.yml
    with:
      suite: nightly
      gpus: 2

  xeon:
    name: Xeon
    if: github.repository == 'sgl-project/sglang'
    uses: $/.github/workflows/_test-xeon.yml
    with:
      amx: require

  gate:
    name: Nightly Intel Gate
    if: always() && github.repository == 'sgl-project/sglang'
    needs: [xpu, xeon]
    runs-on: ubuntu-24.04
    steps:
      - uses: your-org/xpuci/actions/gate@0000000000000000000000000000000000000000
        with:
          needs: ${{ toJSON(needs) }}
