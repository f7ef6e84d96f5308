"""Intel's out-of-tree i915 for Max and Flex cards. It builds only on some kernels, and must be signed to load."""

from ...module_utils.xpuci.errors import UsageError
from ...module_utils.xpuci.packages import leading_numbers
from ...module_utils.xpuci.spec import families
from ...module_utils.xpuci.spec.request import KernelCeiling, Request, kernel_releases
from .host import Host

DRIVER, FIRMWARE = families.DKMS_DRIVER, families.DKMS_FIRMWARE
_ENROL = {
    "ubuntu": "`update-secureboot-policy --new-key` and `mokutil --import /var/lib/shim-signed/mok/MOK.der`",
    "debian": "`dkms generate_mok` and `mokutil --import /var/lib/dkms/mok.pub`",
}


def add_to(request: Request, host: Host) -> None:
    facts = host.facts.kernels
    newest = host.settings.intel_gpu.dkms_kernel_ceiling
    if facts.dkms_loaded:
        # It runs on this kernel, whatever Intel's list says.
        newest = max(newest, leading_numbers(facts.running)[:2])
    request.kernel_ceiling = KernelCeiling(list(newest))
    chosen = kernel_releases(request.packages)
    # A kernel that is only installed counts too, because the next boot takes the newest.
    complaints = [
        request.kernel_ceiling.complaint([facts.running, *facts.installed, *chosen]),
        _unsigned(host),
    ]
    if any(complaints):
        raise UsageError(" ".join(filter(None, complaints)))
    request.packages |= dict.fromkeys([DRIVER, "flex", "bison"], "")
    for release in (facts.running, *chosen):
        request.packages[f"linux-headers-{release}"] = ""
        if host.facts.system.id == "ubuntu":
            request.packages[f"linux-modules-extra-{release}"] = ""
    # On Ubuntu 22.04, dkms brings a newer GCC than the one that g++ has headers for.
    request.newest_gcc_headers = host.settings.oneapi.newest_gcc_headers


def _unsigned(host: Host) -> str | None:
    facts, is_trusted = host.facts.kernels, host.settings.intel_gpu.dkms_key_trusted
    if not facts.secure_boot or facts.dkms_loaded or facts.dkms_key_enrolled or is_trusted:
        return None
    found = "cannot be told" if facts.dkms_key_enrolled is None else "is not so"
    return (
        "Secure Boot is on, so Intel's DKMS driver for Max and Flex loads only if its key is enrolled, and that "
        f"{found} here. Install dkms, run {_ENROL[host.facts.system.id]}, reboot, and confirm the key at the console. "
        "Or turn Secure Boot off. If DKMS signs with a key that the host already trusts, set "
        "intel_gpu_dkms_key_trusted: true."
    )
