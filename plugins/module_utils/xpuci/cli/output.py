"""The output options that every reporting command shares."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

from ..errors import Exit
from ..findings import Report
from ..render import markdown, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("--json", action="store_true", help="print one JSON object instead of the table")
    group.add_argument("--junit", type=writable_file, metavar="FILE", help="also write JUnit XML to FILE")
    group.add_argument(
        "--markdown", type=writable_file, metavar="FILE", help="also add Markdown to FILE, such as $GITHUB_STEP_SUMMARY"
    )
    parser.set_defaults(title=parser.prog)


def emit(report: Report, arguments: argparse.Namespace, text: str | None = None) -> int:
    """Print the report, or `text` in place of its table, write the files asked for, and return the exit status."""
    if arguments.json:
        print(json.dumps(report.to_json(), indent=2))
    else:
        terminal = sys.stdout.isatty()
        colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        width = shutil.get_terminal_size().columns if terminal else 160
        print(table.render(report, colour=colour, width=width) if text is None else text.rstrip("\n") + "\n", end="")
    try:
        _write_files(report, arguments)
    except OSError as error:
        print(f"xpuci: The report could not be saved: {error}", file=sys.stderr)
        return Exit.UNKNOWN if report.healthy else report.exit_status
    return report.exit_status


def writable_file(text: str) -> Path:
    """Refuse a bad path now, and not after minutes of checking."""
    path = Path(text)
    if path.is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is a folder; name a file")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"the folder {path.parent} does not exist")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"this user may not write {path}")
    return path


def _write_files(report: Report, arguments: argparse.Namespace) -> None:
    if arguments.junit:
        # Loading the XML library would slow down the check before every job.
        from ..render import junit

        arguments.junit.write_text(junit.render(report, title=arguments.title), encoding="utf-8")
    if arguments.markdown:
        with arguments.markdown.open("a", encoding="utf-8") as stream:
            stream.write(markdown.render(report, title=arguments.title) + "\n")
