# SGLang's Xeon image with another PyTorch. Its own Dockerfile has no VER_TORCH, and Docker ignores an unknown argument.
ARG BASE
FROM ${BASE}
ARG VER_TORCH

# The kernels link against PyTorch, so they are built again.
RUN source /opt/.venv/bin/activate && \
    uv pip install "torch==${VER_TORCH}" torchvision torchaudio && \
    cd python/sglang/kernels/aot && \
    sed -i "s/\"torch==[^\"]*\"/\"torch==${VER_TORCH}\"/" pyproject.toml && \
    uv pip install --reinstall --no-deps . && \
    test "$(python3 -c 'import torch; print(torch.__version__.split("+")[0])')" = "${VER_TORCH}"
