"""Runs a check inside a job's image, which brings its own driver."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import docker_images, process
from ..errors import CannotTellError, XpuciError
from ..findings import Finding, Status
from ..hardware import container_access
from ..spec import checks
from . import answer, cpu, gpu, toolchain
from .target import MASK, Target
from .transcript import Transcript
from .trouble import TroubleError

_PULL_SECONDS = 3600
_START_SECONDS = 60
# `docker run` exits with these when the engine fails, or the program cannot be started or found.
_NOT_STARTED = (125, 126, 127)
_REMEDY = "Install libze1 and a libze-intel-gpu1 that suits the host's kernel in the image, as the host has them."
_NUMBERING_REMEDY = (
    "The image's driver numbers the cards differently, as one does that is too old for some of them. Update it, or "
    "start the container with `--device xpuci.io/gpu=own` and take the image off smoke_images."
)


def obtain(image: str, target: Target) -> Finding | None:
    """Pull the image if the host lacks it. Return the failure, if there is one."""
    if _docker(target, "image", "inspect", image, timeout=_START_SECONDS).ok:
        return None
    before = _images_before(target)
    pull = _docker(target, "pull", "--quiet", image, timeout=_PULL_SECONDS)
    if pull.ok:
        if before is not None:
            # An image that cannot be recorded counts as someone else's, which is no reason to fail the check.
            with contextlib.suppress(XpuciError, OSError):
                docker_images.claim_pulled(image, before)
        return None
    remedy = "Check the name, that Docker runs, and that the runner's user may pull from the registry."
    return checks.IMAGE.could_not_run(f"The image {image} cannot be had.", evidence=pull.tail(4), remedy=remedy)


def on_cards(image: str, card_checks: gpu.CardChecks) -> Iterator[Finding]:
    program = card_checks.tools.build(toolchain.LEVEL_ZERO)
    flags = container_access.docker_flags(card_checks.environment.get(MASK), card_checks.environment)
    for card in card_checks.cards:
        seed = answer.fresh_seed()
        transcript = _run(
            image, flags, gpu.level_zero_command(program, seed, "kernel", [card]), seed, card_checks.target
        )
        if strangers := card_checks.target.strangers(transcript.devices):
            summary = f"In the image {image}, the runner's mask shows {', '.join(strangers)}, which is not its own."
            yield checks.IMAGE.failed(summary, evidence=transcript.evidence, remedy=_NUMBERING_REMEDY)
            return
        if fault := transcript.fault(card.address):
            summary = f"Card {card}: in the image {image}, the Level Zero kernel {fault}."
            yield checks.IMAGE.failed(summary, device=card.address, evidence=transcript.evidence, remedy=_REMEDY)
        else:
            yield checks.IMAGE.passed(f"The kernel computed the right answers in {image}.", device=card.address)


def on_cpu(image: str, target: Target, tools: toolchain.Toolchain) -> Finding:
    seed = answer.fresh_seed()
    verdict = cpu.judge_amx(_run(image, [], [str(tools.build(toolchain.AMX)), str(seed)], seed, target), required=True)
    if verdict.status is Status.PASS:
        return checks.IMAGE.passed(f"AMX computed the right answers in {image}.")
    return checks.IMAGE.failed(f"In {image}: {verdict.summary}", evidence=verdict.evidence, remedy=verdict.remedy)


def _images_before(target: Target) -> docker_images.Stock | None:
    """None if the pull goes unrecorded: only root on a host of xpuci's keeps the record."""
    if target.host is not None and os.geteuid() == 0:
        with contextlib.suppress(CannotTellError):
            return docker_images.stock()
    return None


def _run(image: str, flags: Sequence[str], command: Sequence[str], seed: int, target: Target) -> Transcript:
    name, folder = f"xpuci-smoke-{seed}", Path(command[0]).parent
    options = ["--rm", f"--name={name}", "--network=none", f"--volume={folder}:{folder}:ro", *flags]
    timeout = target.timeout + _START_SECONDS
    outcome = _docker(target, "run", *options, f"--entrypoint={command[0]}", image, *command[1:], timeout=timeout)
    if outcome.timed_out:
        _docker(target, "rm", "--force", name, timeout=_START_SECONDS)
    if not outcome.ok:
        _require_that_it_started(image, outcome, target)
    return Transcript(outcome, seed, timeout)


def _require_that_it_started(image: str, outcome: process.Result, target: Target) -> None:
    if not _docker(target, "version", timeout=_START_SECONDS).ok:
        summary, remedy = f"Docker does not answer, so nothing ran in {image}.", "See `systemctl status docker`."
    elif outcome.returncode in _NOT_STARTED and not outcome.stdout and "libze" not in outcome.stderr:
        summary = f"The check cannot start in {image}."
        remedy = "Mend what Docker names. The image needs a C library as new as the host's."
    else:
        return
    raise TroubleError(checks.IMAGE.could_not_run(summary, evidence=outcome.tail(4), remedy=remedy))


def _docker(target: Target, *arguments: str, timeout: float) -> process.Result:
    return process.run(["docker", *arguments], timeout=timeout, env=target.environment, user=target.user, cwd=Path("/"))
