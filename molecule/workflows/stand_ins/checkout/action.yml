---
name: checkout
description: Clones the lab's repository.
inputs:
  ref: {description: The commit.}
  path: {description: The folder.}
  submodules: {description: Not used.}
  persist-credentials: {description: Not used.}
  allow-unsafe-pr-checkout: {description: Not used.}
runs:
  using: composite
  steps:
    - shell: bash
      env: {REF: "${{ inputs.ref }}", FOLDER: "${{ inputs.path }}"}
      run: git clone --quiet /srv/workflows/repository "$FOLDER" && git -C "$FOLDER" checkout --quiet "$REF"
