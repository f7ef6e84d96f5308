"""A lab's network. It is internal: a URL that a test forgot to override leads nowhere."""

import ipaddress

import docker

from . import cache, engine
from .errors import LabError

_RANGE = ipaddress.ip_network("10.213.0.0/16")


def ensure(name, labels):
    """Return the network's subnet. The lab picks it, since Docker keeps a fixed address only in such a network."""
    networks = engine.client().networks
    with cache.locked("networks"):
        if not find(name):
            subnet = str(_free_subnet(networks))
            ipam = docker.types.IPAMConfig(pool_configs=[docker.types.IPAMPool(subnet=subnet)])
            networks.create(name, internal=True, ipam=ipam, labels=labels)
    return _subnets(find(name))[0]


def find(name):
    return engine.find(engine.client().networks, name)


def joining(name, address):
    """Return the options that give a new container its place."""
    endpoint = engine.client().api.create_endpoint_config(ipv4_address=str(address))
    return {"network": name, "networking_config": {name: endpoint}}


def _free_subnet(networks):
    taken = [subnet for network in networks.list() for subnet in _subnets(network)]
    for subnet in _RANGE.subnets(new_prefix=24):
        if not any(other.version == 4 and subnet.overlaps(other) for other in taken):
            return subnet
    raise LabError(f"Docker's networks use all of {_RANGE}. Remove some with `docker network rm`.")


def _subnets(network):
    return [ipaddress.ip_network(pool["Subnet"]) for pool in network.attrs["IPAM"]["Config"] or []]
