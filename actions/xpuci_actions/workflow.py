"""What a step says to the runner: outputs, environment, annotations and the summary."""

import contextlib
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from plugins.module_utils.xpuci.render import markdown


def set_outputs(outputs: Mapping[str, object]) -> None:
    _assign("GITHUB_OUTPUT", outputs)


def export(variables: Mapping[str, str]) -> None:
    _assign("GITHUB_ENV", variables)


def prepend_path(folders: Sequence[str]) -> None:
    # The runner puts each line in front of the one before it.
    _append("GITHUB_PATH", "\n".join(reversed(folders)))


def summarise(text: str) -> None:
    _append("GITHUB_STEP_SUMMARY", text)


def summarise_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    summarise("\n".join([f"### {markdown.escape(title)}", "", *markdown.table(rows), ""]))


def annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level}::{escaped}", flush=True)


@contextlib.contextmanager
def untrusted_output() -> Iterator[None]:
    """Keep the runner from obeying a `::command::` that the code under test prints."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


def logs_folder() -> Path:
    """What the teardown action uploads after a failure."""
    folder = Path(os.environ["RUNNER_TEMP"], "xpuci-logs")
    folder.mkdir(exist_ok=True)
    return folder


def _assign(file_variable: str, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        end = secrets.token_hex(16)
        _append(file_variable, f"{name}<<{end}\n{value}\n{end}")


def _append(file_variable: str, text: str) -> None:
    with Path(os.environ[file_variable]).open("a", encoding="utf-8") as stream:
        stream.write(f"{text}\n")
