"""Which files a build depends on, as the compiler, the linker and the dynamic loader themselves report."""

import contextlib
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path

# What appears here is preferred to what the last build used: icpx takes its C++ headers from the newest GCC.
_RIVALS = ("/usr/lib/gcc/x86_64-linux-gnu", "/usr/local/include", "/usr/local/include/level_zero")
_LOADED = re.compile(r"(?:calling init|initialize program): (.+)")
# In a makefile, a space in a name has a backslash before it.
_LISTED = re.compile(r'(?<![^\s"])/(?:\\ |[^\s"])+')


def flags(step: int, links: bool) -> list[str]:
    """Make a command list its headers and libraries in files named *.d, and print the parts that it runs."""
    listings = ["-v", "-MD", "-MF", f"{step}-headers.d"]
    return [*listings, f"-Wl,--dependency-file={step}-libraries.d"] if links else listings


def tracing(scratch: Path) -> dict[str, str]:
    """With this environment, glibc logs each program that starts and each library that it loads."""
    return {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(scratch / "loaded")}


def collect(scratch: Path, printed: str, search_path: str, commands: Sequence[str]) -> list[str]:
    """`printed` is what the commands wrote to their standard error. Some of the names returned need not exist."""
    listings = [printed, *(file.read_text(errors="surrogateescape") for file in scratch.glob("*.d"))]
    names = {name.replace("\\ ", " ") for listing in listings for name in _LISTED.findall(listing)}
    for log in scratch.glob("loaded.*"):
        names.update(_LOADED.findall(log.read_text(errors="surrogateescape")))
    # Every place on the PATH counts, since a program that appears in an earlier one is then the one that runs.
    programs = {*commands, *(name for name in names if "/" not in name)}
    places = [f"{folder}/{program}" for program in sorted(programs) for folder in search_path.split(":")]
    files = [name for name in names if name.startswith("/") and not name.startswith(str(scratch))]
    return [*sorted(name for name in files if os.path.isfile(name)), *places, *_RIVALS]  # noqa: PTH113


def complaints(printed: str) -> str:
    """What a failed command said, without the many lines that `-v` adds."""
    lines = printed.strip().splitlines()
    errors = [line for line in lines if re.search(r"\berror\b|cannot |undefined |No such file", line)]
    return "\n".join(line[:300] for line in errors[:8] or lines[-4:])


def stamps(names: Sequence[str], began_ns: int) -> dict[str, str]:
    """A file that changed during the build may have been read before that, so its stamp must match nothing."""
    found = {name: stamp(name) for name in names}
    for name in names:
        with contextlib.suppress(OSError):
            if began_ns <= Path(name).stat().st_ctime_ns <= time.time_ns():
                found[name] = "changed during the build"
    return found


def stamp(name: str) -> str:
    """Reading every input would take seconds. The change time moves with any write, and no one can set it back."""
    with contextlib.suppress(OSError, ValueError):
        status = os.stat(name)  # noqa: PTH116
        return f"{status.st_size}:{status.st_ctime_ns}"
    return "missing"
