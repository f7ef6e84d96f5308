"""Spares apt the reading of package files that xpuci has verified.

apt works out four hashes of each file that it is given, and has nothing to compare them with. That takes about five
seconds for each gigabyte of a compiler. It reads no file that it finds in its cache, by its own name for it.
"""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import process

# For a smaller file, asking for its name costs more than it saves.
_WORTHWHILE_BYTES = 4 << 20


@contextlib.contextmanager
def in_a_cache(files: Sequence[Path]) -> Iterator[Path]:
    """Yield a folder for Dir::Cache::Archives. A file that apt does not find there is installed all the same."""
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "partial").mkdir()
        for file in files:
            if file.stat().st_size >= _WORTHWHILE_BYTES:
                name = process.output(
                    ["dpkg-deb", "--show", "--showformat=${Package}_${Version}_${Architecture}.deb", file], timeout=120
                )
                Path(cache, name.replace(":", "%3a")).symlink_to(file)
        yield Path(cache)
