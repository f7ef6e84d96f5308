---
# The Xeon container set-up that pull requests and the nightly share.
name: Test (Xeon)

on:
  workflow_call:
    inputs:
      amx:
        description: Without AMX, `require` fails the job, and `optional` skips the kernel tests with a warning.
        type: string
        default: require
      ver-torch:
        description: The version of PyTorch, such as 2.12.0. Empty keeps the one that SGLang pins.
        type: string
        default: ""
    outputs:
      tests:
        value: ${{ jobs.test.outputs.tests }}

permissions:
  contents: read

env:
  IMAGE: sglang-xeon:${{ github.run_id }}
  # SGLang's Dockerfile clones the repository, and a clone holds no merge commit of a pull request.
  COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}

jobs:
  test:
    name: Test
    runs-on: xeon-gnr
    outputs:
      tests: ${{ steps.kernels.outputs.tests || steps.general.outputs.tests }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ env.COMMIT }}
          persist-credentials: false
      - id: setup
        uses: your-org/xpuci/actions/setup@0000000000000000000000000000000000000000
        with:
          gpus: 0
          amx: ${{ inputs.amx }}
          huggingface: true
      - name: Build SGLang's image
        env:
          SGLANG_REPO: ${{ github.event.pull_request.head.repo.clone_url || format('{0}/{1}.git', github.server_url, github.repository) }}
          VER_SGLANG: ${{ env.COMMIT }}
          VER_TORCH: ${{ inputs.ver-torch }}
        run: bash scripts/ci/intel/build_xeon_image.sh "$IMAGE"
      - name: Run the tests that need no AMX
        id: general
        uses: your-org/xpuci/actions/test@0000000000000000000000000000000000000000
        with:
          commit: ${{ env.COMMIT }}
          image: ${{ env.IMAGE }}
          docker-args: ${{ steps.setup.outputs.docker-args }}
          force-gpu: false
          command: |
            cd test/registered/cpu
            python3 -m pytest test_server_args_backend.py test_request_headers.py --junitxml="$RESULTS_DIR/general.xml"
      - name: Run the AMX kernel tests
        id: kernels
        if: steps.setup.outputs.amx == 'true'
        uses: your-org/xpuci/actions/test@0000000000000000000000000000000000000000
        with:
          commit: ${{ env.COMMIT }}
          image: ${{ env.IMAGE }}
          docker-args: ${{ steps.setup.outputs.docker-args }}
          force-gpu: false
          timeout-minutes: 120
          command: |
            python3 -c 'import sgl_kernel, torch; torch.ops.sgl_kernel.convert_weight_packed'
            python3 -c 'import torch; assert torch.cpu._is_amx_tile_supported(), "This PyTorch does not see AMX."'
            cd test/registered/cpu
            python3 -m pytest test_{activation,bmm,decode,extend,gemm,mla,moe,norm,rope,topk}.py \
              --junitxml="$RESULTS_DIR/kernels.xml"
      - if: always()
        uses: your-org/xpuci/actions/teardown@0000000000000000000000000000000000000000
        with:
          name: xeon
      - name: Remove the image
        if: always()
        run: docker image rm --force "$IMAGE"
