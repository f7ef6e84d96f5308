---
# An excerpt to merge into Mooncake's e2e-ci.yml:
#  - take this `concurrency`: with one group for all labels, any new label would cancel a hardware run half-way;
#  - add `integration-test-xpu` and `cleanup-xpu-label`;
#  - let `e2e-gate` run for this label too, add the job to its `needs`, and add the gate step, which with
#    `may-skip: ascend-test, integration-test` demands success of this job alone.
name: E2E CI

# The base branch supplies this workflow, and the pull request's code runs only in containers that have no token.
on: # zizmor: ignore[dangerous-triggers]
  pull_request_target:
    branches: [main]
    types: [labeled]

permissions:
  contents: read

concurrency:
  group: e2e-ci-${{ github.event.pull_request.number || github.sha }}-${{ github.event.label.name }}
  cancel-in-progress: ${{ github.event.label.name != 'run-xpu-ci' }}

jobs:
  integration-test-xpu:
    name: XPU
    if: github.event.label.name == 'run-xpu-ci'
    permissions:
      contents: read
      pull-requests: read # for the authorize action
    uses: $/.github/workflows/integration-test-xpu.yml

  e2e-gate:
    name: E2E Gate
    if: always() && github.event.label.name == 'run-xpu-ci'
    needs: [integration-test-xpu]
    runs-on: ubuntu-24.04
    steps:
      - if: github.event.label.name == 'run-xpu-ci'
        uses: your-org/xpuci/actions/gate@0000000000000000000000000000000000000000
        with:
          needs: ${{ toJSON(needs) }}

  cleanup-xpu-label:
    name: Remove run-xpu-ci
    if: always() && github.event.label.name == 'run-xpu-ci'
    needs: [e2e-gate]
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write # so that the label can be set again after a push
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr edit "$PULL_REQUEST" --remove-label run-xpu-ci
