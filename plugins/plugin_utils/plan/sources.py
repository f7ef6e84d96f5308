"""What a step has to do for the apt sources that it needs."""

from collections.abc import Sequence

from ...module_utils.xpuci.spec import own_sources
from ...module_utils.xpuci.spec.apt_source import Source
from ...module_utils.xpuci.spec.facts import HostFacts
from ...module_utils.xpuci.spec.work import Work, new_package


def work(facts: HostFacts, wanted: Sequence[Source], conflicting: Sequence[str] = ()) -> Work:
    difference = own_sources.compare(wanted, conflicting, facts.own_sources, facts.foreign.sources)
    lacking = [name for name in own_sources.TOOLS if wanted and not facts.installed.whole(name)]
    tools = Work([new_package(name) for name in lacking])
    # Whether the vendor has extended a key is known only once it is fetched.
    renewals = [f"{flaw} The run fetches it again." for _, flaw in difference.lapsed]
    return tools + difference.work + Work(warnings=renewals, needs_visit=bool(renewals))
