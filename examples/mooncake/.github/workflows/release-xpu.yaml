---
# PyPI needs a trusted publisher for mooncake-transfer-engine-xpu that names this file and the environment `pypi`.
name: Release (XPU)

on:
  push:
    # Tags with a hyphen are pre-releases.
    tags: ["v*", "!v*-*"]

permissions:
  contents: read

concurrency:
  group: release-xpu-${{ github.ref }}

jobs:
  test:
    name: Test
    if: github.repository == 'kvcache-ai/Mooncake'
    uses: $/.github/workflows/_test-xpu.yml
    with:
      commit: ${{ github.sha }}

  publish-pypi:
    name: Publish to PyPI
    needs: test
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write # for trusted publishing
    steps:
      - &download
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.test.outputs.artifact-id }}
          path: artifact
      - &check
        id: check
        uses: your-org/xpuci/actions/release-check@0000000000000000000000000000000000000000
        with:
          repository: kvcache-ai/Mooncake
          project: mooncake-transfer-engine-xpu
          artifact: artifact
          passed-digest: ${{ needs.test.outputs.passed-digest }}
      - env:
          DIST: ${{ steps.check.outputs.dist }}
        run: pipx run uv==0.13.15 publish --trusted-publishing always "$DIST"/*.whl

  # A job of its own, so that it can be rerun: PyPI takes a file only once.
  publish-github-release:
    name: Publish to GitHub
    needs: [test, publish-pypi]
    runs-on: ubuntu-24.04
    permissions:
      contents: write # for the release
    steps:
      - *download
      - *check
      - env:
          DIST: ${{ steps.check.outputs.dist }}
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # The other variants' workflows add their wheels to the same release, and one of them may have made it.
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes || gh release view "$GITHUB_REF_NAME"
          gh release upload "$GITHUB_REF_NAME" "$DIST"/*.whl --clobber
