---
name: Set up an xpuci runner
description: Checks the runner's hardware with `xpuci smoke`, writes the step summary and outputs the Docker flags.
inputs:
  level:
    description: The level of `xpuci smoke`; quick, standard or full.
    default: quick
  gpus:
    description: The least number of cards that the job needs. Use 0 on a CPU runner.
    default: "1"
  amx:
    description: >-
      What to do when AMX does not work. `require` fails the job, `optional` warns and sets the output `amx` to
      false, and `ignore` asks for nothing beyond the host's own profile.
    default: ignore
  image:
    description: An image to pull and run the check in too, because an image brings its own driver.
    default: ""
  oneapi:
    description: Export oneAPI's environment to the later steps. It breaks PyTorch's XPU wheels.
    default: "false"
  huggingface:
    description: Add the runner's Hugging Face cache and token file to `docker-args`.
    default: "false"
outputs:
  docker-args:
    description: The flags that give a container this runner's share of the host.
    value: ${{ steps.run.outputs.docker-args }}
  gpus:
    description: The number of cards that passed.
    value: ${{ steps.run.outputs.gpus }}
  amx:
    description: Whether an AMX tile multiplication gave the right answer; true or false.
    value: ${{ steps.run.outputs.amx }}
runs:
  using: composite
  steps:
    - id: run
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/../run.py" setup
