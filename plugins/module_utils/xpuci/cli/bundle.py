"""`xpuci bundle`."""

import argparse
import socket
import time
from pathlib import Path

from ..cycle import doctor_view
from ..doctor import bundle
from ..errors import UsageError
from ..findings import Check, Report
from . import output

SAVED = Check("bundle.saved", "The bundle was written. Its path is in `facts.path`.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=output.writable_file, help="default: xpuci-HOST-TIME.tar.gz")
    parser.add_argument("--root", type=Path, default=Path("/"), metavar="DIR", help="reduce a captured tree instead")
    output.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    path = arguments.file or Path(
        f"xpuci-{socket.gethostname()}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.tar.gz"
    )
    if not arguments.root.is_dir():
        raise UsageError(f"{arguments.root} is not a folder.")
    root = arguments.root.resolve()
    try:
        bundle.write(root, path, doctor_view.for_bundle() if root == Path("/") else [])
    except FileExistsError:
        raise UsageError(f"{path} exists already. Name a new file.") from None
    saved = SAVED.passed(f"Saved {path}. Unpack it, and replay it with `xpuci doctor --root {bundle.FOLDER}`.")
    return output.emit(Report([saved], {"path": str(path)}), arguments, text=saved.summary)
