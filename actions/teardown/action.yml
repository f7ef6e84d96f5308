---
name: Tear down after a hardware job
description: Removes the job's containers gently. After a failure, uploads their logs and an `xpuci bundle`.
inputs:
  name:
    description: The start of the artifact's name. It must differ between the jobs of a run.
    required: true
  status:
    description: How the job has gone so far.
    default: ${{ job.status }}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/../run.py" teardown
    - if: always() && (inputs.status != 'success' || steps.run.outcome != 'success')
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.name }}-logs-${{ github.run_attempt }}
        path: ${{ runner.temp }}/xpuci-logs
        retention-days: 14
