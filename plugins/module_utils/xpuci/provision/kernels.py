"""What a host's kernels say of themselves and of its cards."""

from collections.abc import Iterable
from pathlib import Path

from ..hardware import kernel
from ..hardware.files import require_text
from ..hardware.pci import Card
from ..spec.facts import KernelFacts

# The keys that DKMS makes and signs with, on Ubuntu and on Debian.
_DKMS_KEYS = (Path("/var/lib/shim-signed/mok/MOK.der"), Path("/var/lib/dkms/mok.pub"))


def read(cards: Iterable[Card], root: Path = Path("/")) -> KernelFacts:
    running = require_text(root / "proc/sys/kernel/osrelease")
    installed = [each.release for each in kernel.installed(root)]
    asked = [kernel.Kernel(release, root) for release in dict.fromkeys([running, *installed])]
    device_ids = {card.address: card.device_id for card in cards}
    keys = [kernel.is_enrolled(key, root) for key in _DKMS_KEYS]
    return KernelFacts(
        running,
        installed,
        {each.release: {address: each.takes(it) for address, it in device_ids.items()} for each in asked},
        secure_boot=kernel.secure_boot(root),
        dkms_key_enrolled=any(keys) or (None if None in keys else False),
        dkms_loaded=(root / "sys/module/i915/agama_version").exists(),
    )
