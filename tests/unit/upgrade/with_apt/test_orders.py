"""The stack's orders as the controller gives them, on a host that has no check yet."""

from dataclasses import replace

from lab.stack_host import ARC, OURS, RUNTIME
from lab.vendors.deb import Package
from plugins.module_utils.xpuci.cycle import drain, quiet
from plugins.module_utils.xpuci.spec.judgement import Ending
from plugins.module_utils.xpuci.spec.orders import HoldKernel, Terms
from plugins.module_utils.xpuci.steps import stack as on_host
from plugins.module_utils.xpuci.steps.context import Context
from plugins.plugin_utils.plan import stack


def carry_out(order):
    return on_host.carry_out(order, Context(Terms(drain_timeout=5, apt_lock_timeout=5), check_mode=False))


def test_what_one_order_prepares_the_next_installs(host, monkeypatch):
    # The real one also waits for any runner's job on the machine that runs the tests.
    monkeypatch.setattr(quiet, "quiesce", lambda reason, _timeout, owner: drain.drain(owner, reason))
    planned = host.as_planned(ARC, {})
    prepared = carry_out(stack.packages("level_zero", planned))
    assert RUNTIME not in host.versions()
    outcome = carry_out(replace(stack.change(planned.settings), plans={"level_zero": prepared.plan}))
    assert outcome.state is Ending.UNCHECKED
    assert host.versions()[RUNTIME] == OURS


def test_a_kernel_is_held_and_set_free_again(host):
    host.publish("kernel", Package("linux-image-generic", "1"))
    host.install("linux-image-generic")
    assert carry_out(HoldKernel(held=True)).changes[0].text.startswith("linux-image-generic is put on hold")
    assert host.holds() == ["linux-image-generic"]
    carry_out(HoldKernel(held=False))
    assert host.holds() == []
