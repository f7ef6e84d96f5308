"""The order in which a fleet is upgraded."""

from collections.abc import Collection, Mapping


def batches(
    profiles: Mapping[str, str | None], online: Collection[str], due: Collection[str], size: int
) -> list[list[str]]:
    """One canary, then batches of at most `size`. Where a profile has two hosts, one of them is always left online."""
    serving = set(online)

    def has_cover(host: str, batch: Collection[str]) -> bool:
        return any(profiles[other] == profiles[host] for other in serving if other != host and other not in batch)

    def rank(host: str) -> int:
        """A working host makes the best canary, but the last one of its profile waits for its offline peers."""
        has_peers = list(profiles.values()).count(profiles[host]) > 1
        return 1 if host not in serving else 2 if has_peers and not has_cover(host, ()) else 0

    pending = sorted((host for host in profiles if host in due), key=rank)
    result: list[list[str]] = []
    while pending:
        batch: list[str] = []
        for host in pending:
            first_of_profile = all(profiles[other] != profiles[host] for other in batch)
            if first_of_profile or has_cover(host, batch):
                batch.append(host)
            if len(batch) == (size if result else 1):
                break
        result.append(batch)
        serving |= set(batch)
        pending = [host for host in pending if host not in batch]
    return result
