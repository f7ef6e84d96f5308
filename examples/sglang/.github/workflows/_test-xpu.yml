---
# The XPU container set-up that pull requests and the nightly share.
name: Test (XPU)

on:
  workflow_call:
    inputs:
      suite:
        description: A suite of scripts/ci/intel/suites.py.
        type: string
        required: true
      gpus:
        description: The cards that the suite's largest model needs.
        type: number
        required: true
    outputs:
      tests:
        value: ${{ jobs.test.outputs.tests }}

permissions:
  contents: read

env:
  # Rebuilt from main every night, so it cannot be pinned. The set-up action runs a kernel in it first.
  IMAGE: intel/sglang-dev:latest

jobs:
  test:
    name: Serve
    runs-on: sglang-bmg
    outputs:
      tests: ${{ steps.test.outputs.tests }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: setup
        uses: your-org/xpuci/actions/setup@0000000000000000000000000000000000000000
        with:
          gpus: ${{ inputs.gpus }}
          image: ${{ env.IMAGE }}
          huggingface: true
      - id: test
        uses: your-org/xpuci/actions/test@0000000000000000000000000000000000000000
        with:
          commit: ${{ github.sha }}
          image: ${{ env.IMAGE }}
          # Root, to install the checkout over the image's SGLang.
          docker-args: ${{ steps.setup.outputs.docker-args }} --user=0:0
          environment: |
            SUITE=${{ inputs.suite }}
            PIP_EXTRA_INDEX_URL=${{ vars.TORCH_XPU_INDEX_URL }}
          timeout-minutes: 240
          command: |
            python3 scripts/ci/intel/suites.py "$SUITE"
            cp python/pyproject_xpu.toml python/pyproject.toml
            python3 -m pip uninstall --yes sglang
            python3 -m pip install ./python
            python3 scripts/ci/intel/check_serving.py "$SUITE" --junit "$RESULTS_DIR/serving.xml"
      - if: always()
        uses: your-org/xpuci/actions/teardown@0000000000000000000000000000000000000000
        with:
          name: xpu-${{ inputs.suite }}
