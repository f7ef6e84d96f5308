#!/bin/bash
# Packs the wheel by hand, because the lab's image has no build backend.
set -euo pipefail
icpx -fsycl -shared -fPIC square.cpp -o tiny_sycl/libsquare.so

python=cp${PYTHON_VERSION/./}
tag=$python-$python-linux_x86_64
info=tiny_sycl-1.2.0.dist-info
mkdir "$info"
printf 'Metadata-Version: 2.1\nName: tiny-sycl\nVersion: 1.2.0\n' > "$info/METADATA"
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: %s\n' "$tag" > "$info/WHEEL"
printf '%s,,\n' tiny_sycl/* "$info"/{METADATA,WHEEL,RECORD} > "$info/RECORD"
"$PYTHON" -m zipfile --create "$WHEEL_DIR/tiny_sycl-1.2.0-$tag.whl" tiny_sycl "$info"
