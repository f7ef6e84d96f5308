"""The names under which drivers and the compiler are packaged, whoever installs them."""

RUNTIME, OLD_RUNTIME = "libze-intel-gpu1", "intel-level-zero-gpu"
DRIVER_SET = [RUNTIME, "libze1", "libze-dev", "intel-opencl-icd", "intel-ocloc"]
OLD_NAMES = [OLD_RUNTIME, "intel-level-zero-gpu-devel", "level-zero", "level-zero-dev", "level-zero-devel"]
HEADERS = ["libze-dev", "level-zero-dev", "level-zero-devel"]
OMIX = ["intel-gpu-compute", "intel-gpu-compute-dev"]
# Every name under which some route ships a part of the set.
DRIVER = [
    *DRIVER_SET,
    *OLD_NAMES,
    *OMIX,
    *("libze-intel-gpu-dev", "libigdgmm12", "libigc1", "libigc2", "libigdfcl1", "libigdfcl2"),
    *("intel-igc-core", "intel-igc-core-2", "intel-igc-opencl", "intel-igc-opencl-2"),
]
DKMS_DRIVER, DKMS_FIRMWARE = "intel-i915-dkms", "intel-fw-gpu"
KERNEL_DRIVER = [DKMS_DRIVER, DKMS_FIRMWARE]
# Other software, such as hwloc and ffmpeg, brings these along. By themselves they drive no card.
_LIBRARIES = ["libze1", "libze-dev", "libigdgmm12", DKMS_FIRMWARE]
COMPILER_PREFIX = "intel-oneapi-"
# Followed by the release, such as 2025.3.
COMPILER = f"{COMPILER_PREFIX}compiler-dpcpp-cpp-"


def is_stack(name: str) -> bool:
    return name in DRIVER or name in KERNEL_DRIVER or name.startswith(COMPILER_PREFIX)


def is_driver(name: str) -> bool:
    """Whether the package shows that someone has set up a GPU driver."""
    return (name in DRIVER or name in KERNEL_DRIVER) and name not in _LIBRARIES
