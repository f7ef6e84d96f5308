"""Device discovery, and transfers between two engines on one node. Nothing is skipped for want of a GPU."""

import contextlib

import pytest
import torch
from mooncake.engine import TransferEngine

HOST = "127.0.0.1"
BYTES = 4 << 20
LAST_CARD = f"xpu:{max(torch.xpu.device_count(), 1) - 1}"


def test_every_card_is_a_level_zero_gpu():
    assert torch.xpu.device_count() > 0
    for index in range(torch.xpu.device_count()):
        card = torch.xpu.get_device_properties(index)
        assert card.type == "gpu"
        assert "Level-Zero" in card.platform_name


@pytest.mark.parametrize("operation", ["write", "read"])
@pytest.mark.parametrize(("here", "there"), [("xpu:0", LAST_CARD), ("cpu", "xpu:0"), ("xpu:0", "cpu")])
def test_a_transfer_delivers_every_byte(here, there, operation):
    local, remote = (torch.randint(256, (BYTES,), dtype=torch.uint8).to(device) for device in (here, there))
    source, destination = (local, remote) if operation == "write" else (remote, local)
    expected = source.cpu().clone()
    for index in range(torch.xpu.device_count()):
        torch.xpu.synchronize(index)

    with engine_with(local) as initiator, engine_with(remote) as target:
        transfer = getattr(initiator, f"transfer_sync_{operation}")
        assert transfer(f"{HOST}:{target.get_rpc_port()}", local.data_ptr(), remote.data_ptr(), BYTES) == 0

    assert torch.equal(destination.cpu(), expected)


@contextlib.contextmanager
def engine_with(tensor):
    engine = TransferEngine()
    assert engine.initialize(HOST, "P2PHANDSHAKE", "tcp", "") == 0
    assert engine.register_memory(tensor.data_ptr(), BYTES) == 0
    try:
        yield engine
    finally:
        engine.unregister_memory(tensor.data_ptr())
