#!/usr/bin/python3 -IS
"""Stands before docker on a job's PATH.

It labels what the job creates, so that the clean-up finds that and no more, and it turns the CDI device
xpuci.io/gpu=own into this runner's. It also notes the images that the job brings: only those are ever pruned.

The worker runs `docker exec -e NAME` with a container step's variables as this program's own environment. A shell
would obey some of them, such as BASH_ENV, and change others. Python in isolated mode obeys none.
"""

import itertools
import os
import signal
import subprocess
import sys

_SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_OPTIONS_WITH_VALUE = "-H --host -c --context -l --log-level --config --tlscacert --tlscert --tlskey"
_DEVICE = "xpuci.io/gpu="
_NOT_FOUND, _SIGNALLED = 127, 128
_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_RUNNERS = "/opt/xpuci/runners"
_NOTES = ".xpuci-images"
_GROUPS = ("container", "network", "image", "builder", "buildx")
_BRINGING = ("pull", "build", "tag", "load", "import", "commit")
# Of run, create, pull, tag, import and commit. Their other options take a value.
_SHORT_SWITCHES = "diPqt"
_SWITCHES = (
    "--all-tags --detach --disable-content-trust --help --init --interactive --no-healthcheck --no-pause "
    "--oom-kill-disable --pause --privileged --publish-all --quiet --read-only --rm --sig-proxy --tty --use-api-socket"
)
_ANSWER_SECONDS = 60


def find_command(words: list[str]) -> int:
    """Return where the verb is, behind docker's own options and a group such as `container`."""
    remaining = iter(enumerate(words))
    for position, word in remaining:
        if word in _OPTIONS_WITH_VALUE.split() or word == "--builder":
            next(remaining, None)
        elif not word.startswith("-") and word not in _GROUPS:
            return position
    return len(words)


def split(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return the long options before the first operand, and all from that operand on."""
    options, rest = {}, list(words)
    while rest and rest[0].startswith("-") and rest[0] != "-":
        name, has_value, value = rest.pop(0).partition("=")
        if name == "--":
            break
        # In a cluster such as -itv, the first letter that is no switch takes the rest, or else the next word.
        takes_value = name not in _SWITCHES.split() if name.startswith("--") else _ends_in_option(name)
        options[name] = rest.pop(0) if takes_value and not has_value and rest else value
    return options, rest


def _ends_in_option(cluster: str) -> bool:
    return len(cluster[1:].lstrip(_SHORT_SWITCHES)) == 1


def names_given(verb: str, words: list[str]) -> list[str]:
    """The names that the command puts on an image. Those of `load` are only in its output."""
    if verb == "build":
        apart = [name for option, name in itertools.pairwise(words) if option in ("-t", "--tag")]
        joined = [word.partition("=")[2] for word in words if word.startswith(("-t=", "--tag="))]
        return apart + joined
    operands = split(words)[1]
    return operands[:1] if verb == "pull" else operands[1:2]


class Docker:
    """The real program, with the job's own choice of engine and credentials."""

    def __init__(self, program: str, before_verb: list[str], notes: str) -> None:
        self._program, self._notes = program, notes
        first_group = next((at for at, word in enumerate(before_verb) if word in _GROUPS), len(before_verb))
        self._options = before_verb[:first_group]

    def pull_for(self, words: list[str]) -> None:
        """Make the pull that `run` would, so that it can be noted and docker can still take this process's place."""
        options, operands = split(words)
        policy = options.get("--pull", "missing")
        if not operands or "--help" in options or policy not in ("missing", "always"):
            return
        if policy == "always" or self._identity(operands[0]) is None:
            passed = [f"--platform={options['--platform']}"] if "--platform" in options else []
            if "--quiet" in options or "-q" in options:
                passed.append("--quiet")
            self.bring([*self._options, "pull", *passed, operands[0]], "pull", operands[:1], to_stderr=True)

    def bring(self, words: list[str], verb: str, names: list[str], to_stderr: bool = False) -> int:
        """Run the command, and return its status. If it worked, note the images that have its names now."""
        before = self._ask("images", "--all", "--quiet", "--no-trunc")
        status, output = self._run(
            words, subprocess.PIPE if verb == "load" else sys.stderr.fileno() if to_stderr else None
        )
        if verb == "load":
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
            lines = output.decode(errors="replace").splitlines()
            names = [line.split()[-1] for line in lines if line.startswith("Loaded image")]
        if status == 0 and before is not None:
            for name in names:
                if identity := self._identity(name):
                    is_new = verb != "tag" and identity not in before
                    self._note(f"{'new' if is_new else 'named'} {identity} {name}\n")
        return status

    def _run(self, words: list[str], stdout: int | None) -> tuple[int, bytes]:
        """It has no time limit, because the command is the job's own."""
        child: subprocess.Popen[bytes] | None = None
        received: list[int] = []

        def pass_on(number: int, _: object) -> None:
            received.append(number)
            if child:
                child.send_signal(number)

        handlers = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
        child = subprocess.Popen([self._program, *words], env=_environment_as_given(), stdout=stdout, close_fds=False)
        if received:
            # It came while docker was being started.
            child.send_signal(received[0])
        output = child.communicate()[0]
        for number, handler in handlers.items():
            signal.signal(number, handler)
        status = child.returncode if child.returncode >= 0 else _SIGNALLED - child.returncode
        if received:
            # A job that is cancelled during a pull must not go on to start the container.
            sys.exit(status or _SIGNALLED + received[0])
        return status, output

    def _identity(self, name: str) -> str | None:
        answer = self._ask("image", "inspect", "--format={{.Id}}", name)
        return None if answer is None else answer.strip()

    def _ask(self, *words: str) -> str | None:
        command, environment = [self._program, *self._options, *words], _environment_as_given()
        try:
            return subprocess.check_output(
                command, env=environment, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_ANSWER_SECONDS
            ).decode(errors="replace")
        except subprocess.SubprocessError:
            return None

    def _note(self, line: str) -> None:
        try:
            with open(self._notes, "ab") as notes:  # noqa: PTH123 - importing pathlib would slow every call
                notes.write(os.fsencode(line))
        except OSError as error:
            print(f"xpuci: The image could not be noted, so it will never be pruned: {error}", file=sys.stderr)


def _with_own_device(word: str, runner: str) -> str:
    return word.removesuffix("own") + runner if word.endswith(f"{_DEVICE}own") else word


def _environment_as_given() -> dict[bytes, bytes]:
    """Python adds LC_CTYPE to os.environ where the locale is C."""
    with open("/proc/self/environ", "rb") as file:  # noqa: PTH123 - importing pathlib would slow every call
        entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    return {name: value for name, _, value in entries if name}


def main() -> int:
    words, runner = sys.argv[1:], os.environ.get("XPUCI_RUNNER", "")
    programs = (f"{folder}/docker" for folder in _SYSTEM_PATH.split(":"))
    if not (program := next((it for it in programs if os.access(it, os.X_OK)), None)):
        remedy = "Reinstall Docker's client: `apt-get install --reinstall docker-ce-cli`, or the distribution's."
        print(f"xpuci: There is no docker in {_SYSTEM_PATH}. {remedy}", file=sys.stderr)
        return _NOT_FOUND
    # Python ignores these two, and docker would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    position = find_command(words)
    head, verb, rest = words[:position], "".join(words[position : position + 1]), words[position + 1 :]
    docker = Docker(program, head, f"{_RUNNERS}/{runner}/{_NOTES}")
    can_note = bool(runner) and os.access(f"{_RUNNERS}/{runner}", os.W_OK)
    if verb in ("run", "create") and {"buildx", "builder"}.isdisjoint(head):
        if can_note and "network" not in head:
            docker.pull_for(rest)
        words = [*head, verb, "--label", f"xpuci.runner={runner}", *(_with_own_device(it, runner) for it in rest)]
    elif verb == "commit":
        # The image would inherit the label, and someone else's container of it would pass for a job's.
        words = [*head, verb, "--change", 'LABEL xpuci.runner=""', *rest]
    if verb in _BRINGING and can_note:
        return docker.bring(words, verb, names_given(verb, rest))
    return os.execve(program, [program, *words], _environment_as_given())


if __name__ == "__main__":
    sys.exit(main())
