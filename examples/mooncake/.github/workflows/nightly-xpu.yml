---
name: Nightly (XPU)

on:
  schedule:
    - cron: "0 16 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: nightly-xpu-${{ github.ref }}

jobs:
  test:
    name: Test
    if: github.repository == 'kvcache-ai/Mooncake'
    uses: $/.github/workflows/_test-xpu.yml
    with:
      commit: ${{ github.sha }}
      nightly: true

  gate:
    name: Nightly XPU Gate
    if: always() && github.repository == 'kvcache-ai/Mooncake'
    needs: [test]
    runs-on: ubuntu-24.04
    steps:
      - uses: your-org/xpuci/actions/gate@0000000000000000000000000000000000000000
        with:
          needs: ${{ toJSON(needs) }}
