---
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

jobs:
  test:
    name: Test
    uses: $/.github/workflows/ci.yml

  build:
    name: Build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      artifact-id: ${{ steps.upload.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the build tools
        run: |
          python3 -m venv "$RUNNER_TEMP/tools"
          "$RUNNER_TEMP/tools/bin/pip" install --constraint requirements-dev.txt ansible-core build hatchling
          echo "$RUNNER_TEMP/tools/bin" >> "$GITHUB_PATH"
      - name: Build the collection and the wheel
        id: build
        run: |
          ansible-galaxy collection build --output-path dist
          python -m build --no-isolation --wheel --outdir dist
      - name: Check that both carry the tag's version
        id: check
        working-directory: dist
        run: |
          version=${GITHUB_REF_NAME#v}
          if ! sha256sum "xpuci-runners-$version.tar.gz" "xpuci-$version-py3-none-any.whl" > SHA256SUMS; then
            echo "::error::The tag is $GITHUB_REF_NAME. Set that version in galaxy.yml and in xpuci's __version__."
            exit 1
          fi
      - id: upload
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist
          overwrite: true

  publish:
    name: Publish
    needs: [test, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # creates the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.build.outputs.artifact-id }}
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
