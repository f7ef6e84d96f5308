---
name: Check a release
description: Passes only in the official repository, for a tag that equals the version, on bytes that passed on hardware.
inputs:
  repository:
    description: The official repository, as owner/name.
    required: true
  project:
    description: The name that the wheels must have.
    required: true
  artifact:
    description: The folder of the downloaded build.
    required: true
  passed-digest:
    description: The hardware test's output of that name.
    required: true
outputs:
  dist:
    description: A folder that holds those wheels and nothing else.
    value: ${{ steps.run.outputs.dist }}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/../run.py" release-check
