"""Starts one action: `python3 -I run.py gate`. With -I, no file in the job's workspace can stand in for a module."""

import sys
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    # The runner unpacks the whole repository, so the host tool's library is here at the same commit.
    sys.path[:0] = [str(folder), str(folder.parent)]
    from xpuci_actions.main import main

    sys.exit(main(sys.argv[1]))
