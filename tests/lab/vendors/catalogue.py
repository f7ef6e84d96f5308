"""The versions that the lab's mirror offers. The driver versions are invented, so none passes for a real release."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DriverSet:
    # The runtime's version, and the value of level_zero_version that selects it.
    name: str
    igc: str
    # Which build of the test driver it holds.
    behaviour: str = "good"


GOOD = DriverSet("26.30.90001.1", "2.39.1+90001")
NEW = DriverSet("26.41.90002.1", "2.43.1+90002")
WRONG_ANSWER = DriverSet("26.42.90003.1", "2.43.2+90003", "wrong")
HANGING = DriverSet("26.43.90004.1", "2.43.3+90004", "hang")
SLOW = DriverSet("26.44.90005.1", "2.43.4+90005", "slow")
# Older than the first runtime that knows Battlemage.
TOO_OLD = DriverSet("23.43.27001.1", "2.1.1+27001")
RELEASES = (GOOD, NEW, WRONG_ANSWER, HANGING, SLOW, TOO_OLD)
OMIX = {"0.3.0": GOOD, "0.4.0": NEW}
GMMLIB = "22.10.0"

CODENAME = "noble"
LTS_RELEASE = "2523"
# The line that still has the names level-zero and intel-level-zero-gpu.
OLD_LTS_RELEASE = "2350"

COMPILER = "2025.3"
# The same compiler under a second name: enough to move a pin.
NEXT_COMPILER = "2026.0"
EXTRA_COMPONENT = "intel-oneapi-ccl-devel-2021.17"

OLD_KERNEL = "6.1.0-40-generic"
# What linux-image-amd64 brings.
KERNEL = "6.17.0-8-generic"
# Installed only by its own name, linux-image-<release>.
NEXT_KERNEL = "7.0.0-5-generic"
FIRMWARE = "20260110-1"
