"""Each combination of what the host holds, what GitHub has, and which credential there is."""

from dataclasses import replace

import pytest

from plugins.module_utils.xpuci.errors import XpuciError
from plugins.module_utils.xpuci.github.credential import Credential
from plugins.module_utils.xpuci.github.runners import Remote
from plugins.module_utils.xpuci.spec.registration import UNKNOWN_ID, Local, Registration
from plugins.plugin_utils.enrolment.reconcile import decide

WANTED = Registration("a", "user", "https://github.com/acme/widgets", ["xpu"])
HELD = replace(WANTED, id=5)
EPHEMERAL = replace(WANTED, ephemeral=True)
OURS, STRANGER = Remote(5, "a"), Remote(6, "a")
API, TOKEN, NONE = Credential("token"), Credential(registration_token="token"), Credential()


def outcome(wanted=WANTED, held=None, remote=None, credential=API, may_replace=False, **local):
    try:
        step, replacing = decide(wanted, Local(held, **local), remote, credential, may_replace)
    except XpuciError as error:
        return str(error)
    return "replace" if replacing else step.value


@pytest.mark.parametrize(
    ("situation", "expected"),
    [
        ({}, "register"),
        ({"held": HELD, "remote": OURS}, "keep"),
        ({"held": replace(HELD, labels=["old"], url="https://github.com/ACME/widgets"), "remote": OURS}, "keep"),
        ({"held": replace(HELD, default_labels=False), "remote": OURS}, "replace"),
        ({"held": HELD}, "register"),
        ({"held": replace(HELD, url="https://github.com/acme/other")}, "register"),
        ({"remote": OURS, "found": 5}, "adopt"),
        ({"remote": STRANGER, "may_replace": True}, "replace"),
        ({"credential": TOKEN}, "register"),
        ({"credential": NONE, "held": replace(HELD, labels=["XPU"])}, "keep"),
        ({"credential": TOKEN, "found": 5}, "adopt"),
        ({"credential": TOKEN, "held": replace(HELD, labels=["old"])}, "replace"),
        ({"credential": TOKEN, "held": HELD, "rejected": True}, "register"),
        ({"credential": TOKEN, "held": HELD, "wanted": replace(WANTED, group="GPU"), "rejected": True}, "register"),
        ({"wanted": EPHEMERAL, "held": replace(EPHEMERAL, id=5), "remote": OURS}, "keep"),
        ({"wanted": EPHEMERAL, "held": replace(EPHEMERAL, id=9), "remote": OURS, "leftovers": [5]}, "keep"),
        ({"wanted": EPHEMERAL, "held": replace(EPHEMERAL, id=UNKNOWN_ID), "remote": OURS}, "keep"),
        ({"wanted": EPHEMERAL, "held": EPHEMERAL, "credential": TOKEN, "rejected": True}, "keep"),
        ({"wanted": EPHEMERAL, "held": EPHEMERAL, "credential": NONE}, "keep"),
        ({"wanted": EPHEMERAL, "held": HELD, "remote": OURS}, "replace"),
        ({"held": EPHEMERAL}, "replace"),
    ],
)
def test_the_step(situation, expected):
    assert outcome(**situation) == expected


@pytest.mark.parametrize(
    ("situation", "message"),
    [
        ({"remote": STRANGER}, "did not register"),
        ({"remote": STRANGER, "held": HELD}, "did not register"),
        ({"remote": STRANGER, "found": 5}, "did not register"),
        ({"remote": STRANGER, "wanted": EPHEMERAL, "held": EPHEMERAL}, "did not register"),
        ({"remote": Remote(6, "a", online=True), "held": replace(EPHEMERAL, id=UNKNOWN_ID)}, "did not register"),
        ({"remote": Remote(6, "a", busy=True), "may_replace": True}, "is running a job"),
        ({"credential": NONE}, "is not registered, and there is no credential"),
        ({"credential": NONE, "held": replace(HELD, labels=["old"])}, "has settings that GitHub must learn"),
        ({"credential": TOKEN, "wanted": EPHEMERAL}, "needs an API token"),
    ],
)
def test_the_refusal(situation, message):
    assert message in outcome(**situation)
