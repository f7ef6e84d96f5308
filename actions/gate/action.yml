---
name: Gate
description: Fails when a needed job failed, was cancelled or was skipped, or when no test ran.
inputs:
  needs:
    description: The job's `needs` context, through toJSON.
    required: true
  may-skip:
    description: The jobs that may be skipped.
    default: ""
  require-tests:
    description: Fail unless some job has a `tests` output above 0.
    default: "true"
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/../run.py" gate
