"""All that people can own on a host, as one flat mapping. It asks the host's own tools, and nothing of xpuci."""

from .engine import GUEST


def take(host, *units):
    """Return each thing's state by its kind and name, such as "package git". `units` must keep their processes."""
    script = (GUEST / "snapshot.sh").read_bytes()
    return dict(line.split("\t") for line in host.run(f"bash -s {' '.join(units)}", stdin=script).stdout.splitlines())


def disturbed(before, after):
    """Return what was there and has changed or gone, each with both of its states."""
    return {name: (state, after.get(name)) for name, state in before.items() if after.get(name) != state}


def added(before, after):
    return sorted(after.keys() - before.keys())
