---
name: Release Docker Image (Xeon)

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

concurrency:
  group: release-docker-xeon-${{ github.ref }}

jobs:
  publish:
    name: Publish
    if: github.repository == 'sgl-project/sglang'
    # Hosted, so that the registry's token never reaches a machine that runs pull requests.
    runs-on: ubuntu-24.04
    environment: prod
    env:
      IMAGE: lmsysorg/sglang:${{ github.ref_name }}-xeon
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build SGLang's image
        env:
          SGLANG_REPO: ${{ github.server_url }}/${{ github.repository }}.git
          VER_SGLANG: ${{ github.sha }}
          VER_TORCH: ${{ vars.VER_TORCH }}
        run: bash scripts/ci/intel/build_xeon_image.sh "$IMAGE"
      - name: Push it
        env:
          USERNAME: ${{ secrets.DOCKERHUB_USERNAME }}
          TOKEN: ${{ secrets.DOCKERHUB_TOKEN }}
        run: |
          printenv TOKEN | docker login --username "$USERNAME" --password-stdin
          docker push "$IMAGE"
