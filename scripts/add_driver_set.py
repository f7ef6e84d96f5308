"""Adds a release of Intel's compute runtime to the built-in driver sets. Its release page names the other versions."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from plugins.module_utils.xpuci import download
from plugins.module_utils.xpuci.errors import XpuciError
from plugins.plugin_utils.inventory import driver_sets

RUNTIME_PACKAGES = ("libze-intel-gpu1", "intel-opencl-icd", "intel-ocloc")


def collect(base: str, runtime: str, igc: str, gmmlib: str, loader: str) -> driver_sets.Files:
    """Intel publishes checksums for the runtime's files only. The others are hashed as they arrive."""
    folder = f"intel/compute-runtime/releases/download/{runtime}"
    published = [f"{folder}/{name}_{runtime}-0_amd64.deb" for name in RUNTIME_PACKAGES] + [
        f"{folder}/libigdgmm12_{gmmlib}_amd64.deb"
    ]
    compiler = f"intel/intel-graphics-compiler/releases/download/v{igc.partition('+')[0]}"
    others = [f"{compiler}/intel-igc-{part}-2_{igc}_amd64.deb" for part in ("core", "opencl")]
    others += [
        f"oneapi-src/level-zero/releases/download/v{loader}/{name}_{loader}+u24.04_amd64.deb"
        for name in ("libze1", "libze-dev")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        file, files = Path(scratch, "file"), []
        download.fetch(f"{base}/{folder}/ww{runtime.split('.')[1]}.sum", file, max_bytes=1 << 20)
        sums = {name.lstrip("*"): digest for digest, name in map(str.split, file.read_text().strip().splitlines())}
        for path in published + others:
            if path in published and Path(path).name not in sums:
                raise XpuciError(f"Intel's checksum file does not list {Path(path).name}. Check the versions.")
            download.fetch(
                f"{base}/{path.replace('+', '%2B')}", file, max_bytes=1 << 30, sha256=sums.get(Path(path).name)
            )
            files.append({"path": path, "sha256": download.digest(file)})
    # It refuses a set that is not whole.
    driver_sets.find(runtime, {runtime: files})
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", help="such as 26.35.39758.10")
    for name, example in (("igc", "2.41.5+22716"), ("gmmlib", "22.10.0"), ("loader", "1.32.0")):
        parser.add_argument(f"--{name}", required=True, help=f"such as {example}")
    parser.add_argument("--url", default="https://github.com", help="a mirror")
    parser.add_argument("--into", type=Path, default=driver_sets.DATA, help="the JSON file of sets")
    given = parser.parse_args()
    if given.runtime.count(".") != 3:
        parser.error("Give the runtime's whole version, such as 26.35.39758.10.")
    try:
        files = collect(given.url.rstrip("/"), given.runtime, given.igc, given.gmmlib, given.loader)
    except XpuciError as error:
        sys.exit(str(error))
    sets = json.loads(given.into.read_text()) if given.into.exists() else {}
    given.into.write_text(json.dumps(sets | {given.runtime: files}, indent=2) + "\n")
    print(f"Added {given.runtime} to {given.into}.")


if __name__ == "__main__":
    main()
