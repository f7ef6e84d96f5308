"""Damages each of xpuci's stored files in turn, and prints what the tool's commands then do wrong. Runs in the host."""

import json
import subprocess
from pathlib import Path

COMMANDS = ("status", "doctor", "smoke --level quick", "resume")


def with_wrong_leaves(value):
    if isinstance(value, dict) and value:
        return {key: with_wrong_leaves(inner) for key, inner in value.items()}
    if isinstance(value, list) and value:
        return [with_wrong_leaves(inner) for inner in value]
    return [[7]]


def damaged(document):
    yield "wrong fields", dict.fromkeys(document, 7) | {"schema": document["schema"]}
    yield "wrong leaves", with_wrong_leaves(document) | {"schema": document["schema"]}
    yield "a later schema", document | {"schema": 99}


def faults(path):
    for damage, document in damaged(json.loads(path.read_text())):
        path.write_text(text := json.dumps(document))
        for command in COMMANDS:
            done = subprocess.run(["xpuci", *command.split()], capture_output=True, text=True, timeout=120, check=False)
            if "Traceback" in done.stderr:
                yield f"{path}, {damage}: `{command}` ends in {done.stderr.splitlines()[-1]}"
            if not path.exists() or path.read_text() != text:
                yield f"{path}, {damage}: `{command}` wrote over it"
                path.write_text(text)


def main():
    # None of these commands reads a ledger.
    stored = [path for top in ("/etc/xpuci", "/var/lib/xpuci") for path in Path(top).rglob("*.json")]
    stored = [path for path in stored if path.parent.name != "owned"]
    found = []
    for path in stored:
        sound = path.read_bytes()
        try:
            found += faults(path)
        finally:
            path.write_bytes(sound)
    print(json.dumps({"files": list(map(str, stored)), "faults": found}))


if __name__ == "__main__":
    main()
