---
name: Test in a container
description: Verifies the commit and the wheels, runs a test command in a container, and counts the tests that ran.
inputs:
  commit:
    description: The full hash of the commit that `source` must hold.
    required: true
  source:
    description: The checkout.
    default: .
  image:
    description: The image. With `artifact`, it must be pinned by digest.
    required: true
  command:
    description: Bash that runs the tests and writes JUnit reports into $RESULTS_DIR.
    required: true
  docker-args:
    description: The set-up action's output of that name, and any flags of your own.
    required: true
  environment:
    description: Variables for the container, one NAME=value a line. Not for secrets.
    default: ""
  artifact:
    description: The folder of a downloaded build. Each of its wheels is installed and tested in turn.
    default: ""
  digest:
    description: That build's digest.
    default: ""
  force-gpu:
    description: Let SYCL see only Level Zero GPUs.
    default: "true"
  allow-skipped:
    description: Pass although some tests were skipped.
    default: "false"
  timeout-minutes:
    description: The limit for all wheels together.
    default: "60"
outputs:
  tests:
    description: The number of tests that passed.
    value: ${{ steps.run.outputs.tests }}
  passed-digest:
    description: The digest, set only when every wheel passed.
    value: ${{ steps.run.outputs.passed-digest }}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/../run.py" test
