---
name: Build wheels in a container
description: Builds, installs and imports a wheel for each Python version. The workflow wheel-build.yml wraps it.
inputs:
  commit:
    description: The full hash of the commit that `source` must hold.
    required: true
  source:
    description: The checkout.
    default: .
  image:
    description: The image, pinned by digest.
    required: true
  python-versions:
    description: Such as "3.10, 3.12".
    required: true
  setup:
    description: Bash that runs first, both for the build and for the import check.
    default: ""
  command:
    description: Bash that builds with $PYTHON and leaves one wheel in $WHEEL_DIR.
    required: true
  imports:
    description: The modules that must import.
    required: true
  environment:
    description: Variables for the container, one NAME=value a line. Not for secrets.
    default: ""
  timeout-minutes:
    description: The limit for all versions together.
    default: "180"
outputs:
  path:
    description: The folder to upload.
    value: ${{ steps.run.outputs.path }}
  digest:
    description: The SHA-256 of the manifest, which holds the commit and each wheel's SHA-256.
    value: ${{ steps.run.outputs.digest }}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/../run.py" build
