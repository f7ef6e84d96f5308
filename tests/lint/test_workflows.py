"""actionlint, zizmor and our own rules, over this project's workflows and actions and over the examples."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lab import conda

ROOT = Path(__file__).parents[2]
REPOSITORIES = [".", "examples/mooncake", "examples/sglang"]
FILES = sorted(
    [
        *(path for name in REPOSITORIES for path in (ROOT / name).glob(".github/workflows/*")),
        *ROOT.glob("actions/*/*.yml"),
    ]
)
PLACEHOLDER = r"your-org/xpuci/(\S+)@0{40}"
# Each commit was compared with the tag in the action's own repository. Do the same before adding one.
PINS = {
    "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1",
    "actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1",
    "actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",
}
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(ROOT)))


@pytest.fixture(scope="module")
def lint():
    folders = [
        conda.environment("actionlint", ["actionlint=1.7.12", "shellcheck=0.11"]) / "bin",
        Path(sys.prefix, "bin"),
    ]
    environment = {"PATH": ":".join([*map(str, folders), os.environ["PATH"]])}

    def run(*command, cwd=ROOT):
        """Return the tool's complaints."""
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
        return f"{done.stdout}{done.stderr}exit status {done.returncode}" if done.returncode else ""

    return run


def stage(repository, folder):
    """Turn references to xpuci into local ones, so that actionlint checks their inputs and outputs too."""
    shutil.copytree(ROOT / "actions", folder / "actions")
    (folder / ".git").mkdir()
    (folder / ".github/workflows").mkdir(parents=True)
    (folder / ".github/actionlint.yaml").write_text("self-hosted-runner: {labels: [sglang-bmg, xeon-gnr]}")
    for name in (".", repository):
        for path in (ROOT / name).glob(".github/workflows/*"):
            if name == repository or path.name in ("wheel-build.yml", "hardware-test.yml"):
                text = re.sub(PLACEHOLDER, r"./\1", path.read_text()).replace("uses: $/", "uses: ./")
                (folder / ".github/workflows" / path.name).write_text(text)
    return folder


def actionlint(lint, folder):
    return lint("actionlint", "-no-color", cwd=folder)


def zizmor(lint, *paths):
    return lint("zizmor", "--offline", "--strict-collection", "--persona=pedantic", "--quiet", *paths)


@pytest.mark.parametrize("repository", REPOSITORIES)
def test_actionlint_passes(lint, repository, tmp_path):
    complaints = actionlint(lint, stage(repository, tmp_path))
    assert not complaints, complaints


def test_zizmor_passes(lint):
    complaints = zizmor(lint, *FILES)
    assert not complaints, complaints


def test_shellcheck_passes(lint):
    complaints = lint("shellcheck", *ROOT.glob("actions/**/*.sh"), *ROOT.glob("examples/**/*.sh"))
    assert not complaints, complaints


def test_the_linters_see_into_an_example(lint, tmp_path):
    caller = stage("examples/mooncake", tmp_path) / ".github/workflows/release-xpu.yaml"
    text = caller.read_text().replace("passed-digest: ", "past-digest: ")
    caller.write_text(text.replace('"$GITHUB_REF_NAME"', '"${{ github.ref_name }}"'))
    assert 'input "past-digest" is not defined' in actionlint(lint, tmp_path)
    assert "template-injection" in zizmor(lint, caller)


@each_file
def test_other_peoples_actions_are_verified_pins(path):
    used = set(re.findall(r"^[ -]*uses: (.+)", path.read_text(), re.MULTILINE))
    assert {name for name in used if not re.match(rf"[$.]/|{PLACEHOLDER}", name)} <= PINS


@each_file
def test_what_other_projects_call_says_if_it_needs_a_new_runner_and_github_com(path):
    text = path.read_text()
    if path.name == "action.yml":
        assert "uses: $/" not in text, "The actions must work with any runner, and on Enterprise Server."
    elif "uses: $/actions/" in text:
        assert "runner 2.336.0" in text
        assert "Enterprise Server" in text


@each_file
def test_no_expression_is_pasted_into_a_script(path):
    handed_on = ("${{ inputs.command }}", "${{ inputs.setup }}")
    found = scripts(yaml.safe_load(path.read_text()))
    assert [script for script in found if "${{" in script and script not in handed_on] == []


def scripts(node):
    if isinstance(node, dict):
        yield from (node[key] for key in ("run", "command", "setup") if isinstance(node.get(key), str))
        node = list(node.values())
    for child in node if isinstance(node, list) else []:
        yield from scripts(child)
