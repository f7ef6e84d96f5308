---
# Builds a commit, then runs device discovery and the single-node transfer test on that very wheel.
name: Build and Test (XPU)

on:
  workflow_call:
    inputs:
      commit:
        description: The full hash of the commit.
        type: string
        required: true
      nightly:
        description: Give the wheel the nightly's version.
        type: boolean
        default: false
      allow-fork:
        description: Take a fork's commit on `pull_request_target`.
        type: boolean
        default: false
    outputs:
      artifact-id:
        value: ${{ jobs.build.outputs.artifact-id }}
      tests:
        value: ${{ jobs.test.outputs.tests }}
      passed-digest:
        value: ${{ jobs.test.outputs.passed-digest }}

permissions:
  contents: read

jobs:
  build:
    name: Build
    uses: $/.github/workflows/ci_xpu.yml
    with:
      commit: ${{ inputs.commit }}
      nightly: ${{ inputs.nightly }}
      allow-fork: ${{ inputs.allow-fork }}

  test:
    name: Hardware
    needs: build
    uses: your-org/xpuci/.github/workflows/hardware-test.yml@0000000000000000000000000000000000000000
    with:
      runs-on: mooncake-xpu
      commit: ${{ inputs.commit }}
      allow-fork: ${{ inputs.allow-fork }}
      artifact-id: ${{ needs.build.outputs.artifact-id }}
      digest: ${{ needs.build.outputs.digest }}
      image: ${{ needs.build.outputs.image }}
      environment: MC_USE_TENT=1
      command: |
        source scripts/ci/xpu/runtime.sh
        # The wheel is installed already. Naming it here brings its dependencies.
        "$PYTHON" -m pip install --quiet --target /tmp/tools pytest==9.2.0 "$WHEEL"
        PYTHONPATH=$PYTHONPATH:/tmp/tools "$PYTHON" -m pytest scripts/ci/xpu --junitxml="$RESULTS_DIR/transfer.xml"
