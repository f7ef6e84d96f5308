"""A waived check reaches the host, and changes nothing on a host that waives none."""

import json

from lab import planning
from plugins.module_utils.xpuci.spec.config import HostConfig

FIELDS_OF_0_1_0 = {
    "profile": None,
    "cards": [],
    "require_amx": False,
    "docker": True,
    "kernel_timeout": 60,
    "seats": [],
}


def stored(host):
    return json.loads(json.dumps(host.to_json()))


def test_a_waiver_survives_the_hosts_file():
    waived = planning.settings(smoke_waived_checks="Smoke.Peer-Copy, smoke.peer-copy").smoke.waived_checks
    assert HostConfig.from_json(stored(HostConfig(waived=waived))).waived == ("smoke.peer-copy",)


def test_the_first_releases_file_opens_and_is_written_back_the_same():
    assert stored(HostConfig.from_json(FIELDS_OF_0_1_0)) == FIELDS_OF_0_1_0
