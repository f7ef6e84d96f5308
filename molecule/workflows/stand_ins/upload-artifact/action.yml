---
name: upload-artifact
description: Copies a folder into the lab's artifact store.
inputs:
  name: {description: The artifact's name.}
  path: {description: The folder.}
  if-no-files-found: {description: Not used.}
  overwrite: {description: Not used.}
  retention-days: {description: Not used.}
outputs:
  artifact-id: {description: Its folder in the store., value: "${{ steps.copy.outputs.id }}"}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      env: {ID: "${{ github.run_id }}-${{ inputs.name }}", FOLDER: "${{ inputs.path }}"}
      run: cp -RL "$FOLDER" "/srv/workflows/artifacts/$ID" && echo "id=$ID" >> "$GITHUB_OUTPUT"
