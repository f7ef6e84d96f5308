"""What public reports and Intel's releases say about versions. Data only."""

from dataclasses import dataclass

RUNTIME_ISSUES = "https://github.com/intel/compute-runtime/issues"

# Older packages and every library file give only the runtime's build number: the first build of each (year, week).
RUNTIME_BUILDS = {24595: (22, 43), 29138: (24, 13), 30508: (24, 31), 33578: (25, 18), 34303: (25, 27)}

# The graphics compiler (major, minor) that each runtime build was released with.
IGC_FOR_BUILD = {
    33578: (2, 11),
    37020: (2, 28),
    37833: (2, 32),
    38308: (2, 34),
    38646: (2, 36),
    39122: (2, 38),
    39395: (2, 40),
    39758: (2, 41),
    40196: (2, 42),
}

# The loader that first exported each function that a SYCL runtime has been seen to miss.
LOADER_FOR_FUNCTION = {
    "zeDeviceGetRootDevice": (1, 13),
    "zeInitDrivers": (1, 18),
    "zeDeviceSynchronize": (1, 25),
    "zeCommandListAppendLaunchKernelWithArguments": (1, 25),
}
# For a capture that has the SYCL runtime's version but not its library.
FUNCTION_FOR_SYCL_YEAR = {2025: "zeDeviceGetRootDevice", 2026: "zeDeviceSynchronize"}

# From this kernel on, i915 reports an address space that runtimes before this release reject.
I915_ADDRESS_SPACE_KERNEL = (6, 8)
I915_ADDRESS_SPACE_RUNTIME = (24, 13)

# The one build that refuses a small BAR on i915 too.
BUILD_REFUSING_SMALL_BAR = 33578
# Crashed under load on B580: https://github.com/sgl-project/sgl-kernel-xpu/pull/296
BUILD_CRASHING_BATTLEMAGE = 38646
# Cannot make one context over two cards. It began after 25.40, and the last report is of 26.09.
BUILDS_FAILING_TOGETHER = range(36000, 37436)


@dataclass(frozen=True)
class FaultyGuc:
    replacement: str
    source: str


FAULTY_BATTLEMAGE_GUC = {"70.58.0": FaultyGuc("70.65.0 or later", f"{RUNTIME_ISSUES}/948")}

# Intel's server host bridges, across which Linux allows card-to-card DMA.
PEER_HOST_BRIDGES = frozenset({0x09A2, 0x2020, 0x2030, 0x2031, 0x2032, 0x2033, 0x2F00, 0x2F01, 0x3C00, 0x3C01})
