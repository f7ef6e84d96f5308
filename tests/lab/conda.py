"""Programs from conda-forge, with no conda installed."""

import asyncio

import rattler

from . import cache

CHANNELS = ["conda-forge"]
TIMEOUT = 1800


def environment(name, specs):
    """Return the prefix of an environment that holds `specs` and what they depend on."""

    async def install(prefix):
        records = await rattler.solve(CHANNELS, specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=False)

    return cache.entry(name, [specs], lambda prefix: _run(install(prefix)))


def exactly(name, specs):
    """Return a prefix that holds `specs` alone. Each must name one build."""

    async def install(prefix):
        found = await rattler.Gateway().query(CHANNELS, ["linux-64"], specs, recursive=False)
        records = {record.name.normalized: record for channel in found for record in channel}
        if len(records) != len(specs):
            raise LookupError(f"conda-forge has only {sorted(records)} of {specs}")
        await rattler.install(list(records.values()), prefix, show_progress=False)

    return cache.entry(name, [specs], lambda prefix: _run(install(prefix)))


def _run(work):
    asyncio.run(asyncio.wait_for(work, TIMEOUT))
