---
name: download-artifact
description: Copies a folder out of the lab's artifact store.
inputs:
  artifact-ids: {description: Its folder in the store.}
  path: {description: Where to put it.}
runs:
  using: composite
  steps:
    - shell: bash
      env: {ID: "${{ inputs.artifact-ids }}", FOLDER: "${{ inputs.path }}"}
      run: cp -R "/srv/workflows/artifacts/$ID" "$FOLDER"
