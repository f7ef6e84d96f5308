"""Which kernel a host's cards need, judged from what its kernels say of themselves."""

from ...module_utils.xpuci.spec.request import Request
from .host import Host

_NEWEST = {
    ("debian", "13"): "linux-image-amd64",
    ("ubuntu", "22.04"): "linux-generic",
    ("ubuntu", "24.04"): "linux-generic-hwe-24.04",
    ("ubuntu", "26.04"): "linux-generic",
}
_DEBIAN_STOCK_KERNEL = (6, 12)


def add_to(request: Request, host: Host) -> None:
    """Ask for the kernels that the inventory names, or for the newest if no installed one suits the cards."""
    facts, cards, chosen = host.facts.kernels, host.cards, host.settings.intel_gpu.kernel_packages
    request.packages |= dict.fromkeys(chosen, "")
    left_out = [card for card in cards if not facts.suits(facts.running, card)]
    if not left_out:
        return
    card = max(left_out, key=lambda card: card.model.kernel_floor)
    named = f"the {card.model.name} (8086:{card.device_id:04x})"
    request.reboot_now = f"{facts.running} is running, and has no driver for {named}"
    if any(all(facts.suits(release, each) for each in cards) for release in facts.installed):
        return
    if all(any(facts.refuses(release, each) for each in cards) for release in facts.installed):
        request.without_new_kernel = (
            f"No installed kernel has a driver for {named}, and apt has none to add. Nothing was installed. "
            "Name a newer kernel in intel_gpu_kernel_packages, and see that apt's sources offer it."
        )
    if not chosen:
        system = host.facts.system
        request.packages[_NEWEST[system.release]] = ""
        request.newest.append(_NEWEST[system.release])
        request.backports = system.id == "debian" and card.model.kernel_floor > _DEBIAN_STOCK_KERNEL
