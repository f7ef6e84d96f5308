---
name: Authorise a hardware run
description: Passes only when a maintainer has just set the label, and the pull request has not moved since.
inputs:
  label:
    description: The label that asks for a hardware run.
    required: true
outputs:
  commit:
    description: The commit that was labelled. Build and test this one.
    value: ${{ steps.run.outputs.commit }}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
        GITHUB_TOKEN: ${{ github.token }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/../run.py" authorize
