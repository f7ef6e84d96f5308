"""Whether those who need the cards may open them: the accounts, and the processes that are already running."""

from collections.abc import Collection, Iterator

from ...findings import Check, Finding, Status
from ..probe.observed import Node
from ..probe.snapshot import Snapshot
from ..probe.users import Accounts, Process, User
from .cards import node_name

USER = Check("access.user", "The user's groups let it open the render nodes. A console login's ACL does not count.")
PROCESS = Check("access.process", "Running processes have the groups of the render nodes and of Docker.")


def judge(host: Snapshot) -> Iterator[Finding]:
    present = host.observed.nodes or {}
    names = {node_name(host, gpu) for gpu in host.gpus}
    nodes = {name: node for name, node in present.items() if name in names or None in names or host.bus is None}
    verdicts = list(_users(host, host.accounts, nodes)) if host.accounts and nodes else []
    yield from verdicts or [USER.skipped("There is no user or no render node to judge. --user names one.")]
    if any(finding.status is Status.FAIL for finding in verdicts):
        yield PROCESS.skipped("It depends on a check that failed.")
    elif host.processes and host.accounts:
        yield from dict.fromkeys(_process(process, host.accounts, nodes) for process in host.processes)
    else:
        yield PROCESS.skipped("No process of the user is running.")


def _users(host: Snapshot, accounts: Accounts, nodes: dict[str, Node]) -> Iterator[Finding]:
    for name in host.users:
        if user := host.user(name):
            yield _user(user, accounts, nodes)
        else:
            yield USER.failed(f"The user {name} does not exist.", remedy="Create it. For a runner, site.yml does that.")
    if not host.users:
        owners = [user for process in host.processes if (user := accounts.with_uid(process.uid))]
        people = [] if host.processes else [accounts.users[name] for name in accounts.people]
        verdicts = [_user(user, accounts, nodes) for user in owners or people]
        yield from [finding for finding in verdicts if finding.status is Status.PASS][:1] or verdicts[:1]


def _user(user: User, accounts: Accounts, nodes: dict[str, Node]) -> Finding:
    if not (barred := _barred(user.uid, user.gids, accounts, nodes)):
        return USER.passed(f"{user.name} may open the render nodes.")
    name, node = next(iter(barred.items()))
    gid = _group_of(node, accounts)
    group = "render" if gid is None else accounts.group_name(gid)
    if gid == 0 or node.mode & 0o060 != 0o060:
        remedy = (
            "Restore udev's rule that gives the nodes to the group render with mode 0660, and run `udevadm trigger`."
        )
    elif group.isdecimal():
        remedy = f"No group has the node's id. In a container, pass `--group-add {gid}`; else run `udevadm trigger`."
    else:
        remedy = (
            f"Run `usermod --append --groups {group} {user.name}` and log in again. For a runner, site.yml does that."
        )
    own = ", ".join(map(accounts.group_name, sorted(user.gids)))
    only_at_console = ", except while logged in at the console" if user.uid in node.acl_uids else ""
    return USER.failed(
        f"{user.name} may not open /dev/dri/{name}{only_at_console}: it needs the group {group}.",
        evidence=f"mode {node.mode:04o}, group {group}; the user has {own}",
        remedy=remedy,
    )


def _process(process: Process, accounts: Accounts, nodes: dict[str, Node]) -> Finding:
    lacking = {_group_of(node, accounts) for node in _barred(process.uid, process.gids, accounts, nodes).values()}
    user = accounts.with_uid(process.uid)
    if user and (docker := accounts.groups.get("docker")) in user.gids - process.gids:
        lacking.add(docker)
    if not (gids := sorted(gid for gid in lacking if gid is not None)):
        return PROCESS.passed("The running processes have their groups.")
    return PROCESS.failed(
        f"Process {process.pid} ({process.name}) lacks the group {', '.join(map(accounts.group_name, gids))}.",
        evidence=f"its group ids: {' '.join(map(str, sorted(process.gids)))}",
        remedy=f"A process keeps the groups it started with: restart it. Give a container `--group-add {gids[0]}`.",
    )


def _barred(uid: int, gids: Collection[int], accounts: Accounts, nodes: dict[str, Node]) -> dict[str, Node]:
    def may_open(node: Node) -> bool:
        shift = 6 if uid == node.uid else 3 if _group_of(node, accounts) in gids else 0
        return uid == 0 or node.mode >> shift & 6 == 6 or any(gid in gids for gid in node.acl_gids)

    return {name: node for name, node in nodes.items() if not may_open(node)}


def _group_of(node: Node, accounts: Accounts) -> int | None:
    return accounts.groups.get("render") if node.gid is None else node.gid
