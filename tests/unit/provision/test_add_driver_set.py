import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from lab.cache import CHECKOUT
from plugins.plugin_utils.inventory import driver_sets

PATHS = [Path(path) for path in driver_sets.find("26.35", None).paths.values()]


@pytest.mark.parametrize("tampered", [False, True])
def test_a_set_is_added_only_if_it_matches_intels_checksums(tmp_path, tampered):
    expected = [{"path": str(path), "sha256": hashlib.sha256(path.name.encode()).hexdigest()} for path in PATHS]
    for path in PATHS:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(path.name + "!" * tampered)
    (tmp_path / PATHS[0]).with_name("ww35.sum").write_text(
        "".join(f"{it['sha256']}  {Path(it['path']).name}\n" for it in expected[:4])
    )
    versions = ["26.35.39758.10", "--igc=2.41.5+22716", "--gmmlib=22.10.0", "--loader=1.32.0"]
    command = [
        sys.executable,
        CHECKOUT / "scripts/add_driver_set.py",
        *versions,
        f"--url={tmp_path.as_uri()}",
        f"--into={tmp_path}/sets",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    if tampered:
        assert ("was discarded" in done.stderr, (tmp_path / "sets").exists()) == (True, False)
    else:
        assert json.loads((tmp_path / "sets").read_text()) == {"26.35.39758.10": expected}


@pytest.mark.parametrize("name", ["26.27", "26.35", "26.40"])
def test_each_built_in_set_is_whole_and_of_one_runtime(name):
    found = driver_sets.find(name, None)
    version, versions = found.name, found.versions
    assert versions.keys() == {path.name.partition("_")[0] for path in PATHS}
    assert {versions[it] for it in ("libze-intel-gpu1", "intel-opencl-icd", "intel-ocloc")} == {f"{version}-0"}


def test_a_hash_belongs_to_one_file_in_all_built_in_sets():
    files = [file for files in json.loads(driver_sets.DATA.read_text()).values() for file in files]
    pairs = {(Path(file["path"]).name, file["sha256"]) for file in files}
    assert len(dict(pairs)) == len(pairs)
    assert len({sha256 for _, sha256 in pairs}) == len(pairs)
