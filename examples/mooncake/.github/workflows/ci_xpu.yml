---
# Builds the XPU wheel on a hosted runner. Pull requests, the nightly and releases all build through this file.
name: Build Wheel (XPU)

on:
  workflow_call:
    inputs:
      commit:
        description: The full hash of the commit to build.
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
      digest:
        value: ${{ jobs.build.outputs.digest }}
      image:
        value: ${{ jobs.build.outputs.image }}

permissions:
  contents: read

jobs:
  build:
    name: Wheel
    uses: your-org/xpuci/.github/workflows/wheel-build.yml@0000000000000000000000000000000000000000
    with:
      # Not nightly-*, which nightly.yml sends to TestPyPI untested.
      name: mooncake-wheel-xpu
      commit: ${{ inputs.commit }}
      allow-fork: ${{ inputs.allow-fork }}
      image: intel/pytorch:xpu-2.13.0-ubuntu24.04-20260907@sha256:7366f264bd7aaa7f0df7d1bfba43be7c84c126df21ba448ae5445a34c2def4f9
      # The image has no other Python.
      python-versions: "3.12"
      environment: NIGHTLY=${{ inputs.nightly }}
      setup: |
        apt-get update
        apt-get install --yes --no-install-recommends "python$PYTHON_VERSION-venv"
        source scripts/ci/xpu/runtime.sh
      command: bash scripts/ci/xpu/build.sh
      imports: mooncake.engine, mooncake.store
