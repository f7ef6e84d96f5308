"""Kernel and firmware packages. They hold only the files that show that they are installed."""

from .catalogue import FIRMWARE
from .deb import Package

_FIRMWARE = ("xe/bmg_guc_70.bin", "xe/bmg_huc.bin", "i915/bmg_dmc.bin", "i915/dg2_guc_70.bin", "i915/dg2_huc_gsc.bin")
_SIMULATED = "simulated\n"


def kernel(release):
    """Return the image, the package that follows the newest image, and the headers and extra modules."""
    version = release.rsplit("-", 1)[0]
    files = {f"/boot/{name}-{release}": _SIMULATED for name in ("vmlinuz", "initrd.img")}
    files |= {f"/usr/lib/modules/{release}/kernel/drivers/gpu/drm/{it}/{it}.ko": _SIMULATED for it in ("i915", "xe")}
    image = Package(f"linux-image-{release}", version, files)
    follower = Package("linux-image-amd64", version, relations={"Depends": image.name})
    return image, follower, *(Package(f"linux-{part}-{release}", version) for part in ("headers", "modules-extra"))


def firmware():
    return Package("firmware-intel-graphics", FIRMWARE, {f"/usr/lib/firmware/{name}": _SIMULATED for name in _FIRMWARE})


def data_centre_driver():
    return [
        Package("intel-i915-dkms", "1.25.2.25-1", {"/usr/src/intel-i915-dkms-1.25.2.25/dkms.conf": _SIMULATED}),
        Package("intel-fw-gpu", "2025.13.2-1", {"/usr/lib/firmware/updates/i915/pvc_guc_70.44.1.bin": _SIMULATED}),
    ]
