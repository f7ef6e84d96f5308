# shellcheck shell=bash
# The image keeps SYCL's runtime beside PyTorch, where the loader does not look. The wheel does not bundle it.
LD_LIBRARY_PATH=$("$PYTHON" -c 'import sys; print(sys.prefix)')/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
