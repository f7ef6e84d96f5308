#!/bin/bash
# Builds SGLang's docker/xeon.Dockerfile as the image $1, from $SGLANG_REPO at $VER_SGLANG.
# With $VER_TORCH, the image gets that version of PyTorch in place of the pinned one.
set -euo pipefail

image=$1
if [[ -n ${VER_TORCH:-} && ! $VER_TORCH =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  echo "VER_TORCH is '$VER_TORCH'. Give three numbers, such as 2.12.0." >&2
  exit 2
fi

docker build --tag "$image" --build-arg SGLANG_REPO --build-arg VER_SGLANG - < docker/xeon.Dockerfile
if [[ -n ${VER_TORCH:-} ]]; then
  docker build --tag "$image" --build-arg "BASE=$image" --build-arg VER_TORCH - < "$(dirname "$0")/torch.Dockerfile"
fi
