---
# Tests a pull request on hardware, at the commit that a maintainer labelled. e2e-ci.yml calls it.
name: Integration Test (XPU)

on:
  workflow_call:
    outputs:
      tests:
        value: ${{ jobs.test.outputs.tests }}

permissions:
  contents: read

jobs:
  authorize:
    name: Authorise
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: read # to see whether the head has moved
    outputs:
      commit: ${{ steps.authorize.outputs.commit }}
    steps:
      - id: authorize
        uses: your-org/xpuci/actions/authorize@0000000000000000000000000000000000000000
        with:
          label: run-xpu-ci

  test:
    name: Test
    needs: authorize
    uses: $/.github/workflows/_test-xpu.yml
    with:
      commit: ${{ needs.authorize.outputs.commit }}
      allow-fork: true
