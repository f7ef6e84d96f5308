"""The manual names only commands, variables and files that exist. Its inventories are run in test_validate.py."""

import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest

from lab.cache import CHECKOUT
from plugins.module_utils.xpuci import paths
from plugins.module_utils.xpuci.cli.main import build_parser
from plugins.module_utils.xpuci.provision import daemon_file
from plugins.module_utils.xpuci.upgrade import firmware, trial_files

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
findings = runpy.run_path(str(CHECKOUT / "scripts/findings.py"))


def code(page):
    """Each line of a shell block, and each span in backticks."""
    text = page.read_text()
    lines = [
        line.partition(" #")[0]
        for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
        for line in block.splitlines()
    ]
    return lines + re.findall(r"`([^`\n]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))


def test_the_list_of_findings_is_up_to_date():
    assert findings["PAGE"].read_text() == findings["render"](), "Run .venv/bin/python scripts/findings.py"


def test_the_tools_commands_parse():
    commands = [found[1] for page in PAGES for line in code(page) if (found := re.match(r"(?:sudo )?xpuci (.+)", line))]
    assert len(commands) > 20
    for command in commands:
        build_parser().parse_args(shlex.split(command))


@each_page
def test_variables_and_files_exist(page):
    text = "\n".join(code(page))
    prefixes = "|".join(role.name for role in (CHECKOUT / "roles").iterdir())
    known = (CHECKOUT / "docs/variables.md").read_text().split("`")
    known += re.findall(r'"(xpuci_\w+)"', (CHECKOUT / "plugins/module_utils/xpuci/cycle/metrics.py").read_text())
    assert [name for name in re.findall(rf"(?<![\w/.])(?:{prefixes})_\w+\b(?!\*)", text) if name not in known] == []
    named = re.findall(
        r"(?<![\w/.-])(?:playbooks|scripts|docs|monitoring|molecule|tests|examples|plugins|roles)/[\w./-]+", text
    )
    links = [page.parent / link for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert [path for path in [*(CHECKOUT / path for path in named), *links] if not path.exists()] == []


def test_the_pages_that_messages_point_to_exist():
    sources = [path.read_text() for path in (CHECKOUT / "plugins").rglob("*.py")]
    assert all((CHECKOUT / page).exists() for text in sources for page in re.findall(r"docs/\w+\.md", text))


def test_shell_completion():
    [command] = [line for line in code(CHECKOUT / "docs/troubleshooting.md") if line.startswith("shtab ")]
    script = subprocess.run(
        command.split(), cwd=CHECKOUT / "plugins/module_utils", capture_output=True, text=True, check=True
    )
    assert "--expect-gpus" in script.stdout


@pytest.mark.parametrize("module", [paths, trial_files, firmware, daemon_file])
def test_each_path_that_xpuci_writes_is_on_the_page_of_files(module):
    listed = [Path(span.replace("NAME", "")) for span in code(CHECKOUT / "docs/files.md") if span.startswith("/")]
    written = [value for value in vars(module).values() if isinstance(value, Path)]
    assert written
    # A constant may also name just the folder of what is listed.
    assert [
        path for path in written if not any(path.is_relative_to(it) or it.is_relative_to(path) for it in listed)
    ] == []
