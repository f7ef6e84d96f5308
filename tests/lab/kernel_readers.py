"""Finds the product's readers of /proc, /sys and the kernel log, and the tests that run each on the real ones."""

import ast
import functools
import re
import sys
from pathlib import Path

from plugins.module_utils import xpuci

PACKAGE = Path(xpuci.__file__).parent
# A path or an argument. A sentence that mentions one has spaces.
_KERNEL_FILE = re.compile(r"/?(proc|sys)(/\S*)?|/?dev/kmsg|(--)?dmesg")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def reads(*names):
    """Mark a test as the one that runs these functions on this machine's own files. It fails if one does not run."""

    def decorate(test):
        @functools.wraps(test)
        def watched(*arguments, **fixtures):
            called, before = set(), sys.getprofile()
            sys.setprofile(lambda frame, *_: called.add(frame.f_code))
            try:
                test(*arguments, **fixtures)
            finally:
                sys.setprofile(before)
            ours = [code for code in called if code.co_filename.startswith(str(PACKAGE))]
            idle = set(names) - {f"{_module(Path(code.co_filename), PACKAGE)}.{code.co_name}" for code in ours}
            assert not idle, f"The test never ran {sorted(idle)}."

        return watched

    return decorate


def tested(folder):
    """The names that the tests below `folder` give to `reads`."""
    marks = [
        mark for path in folder.rglob("test_*.py") for mark in re.findall(r"(?ms)^@reads\(.*?\)", path.read_text())
    ]
    return {name for mark in marks for name in re.findall(r'"([\w.]+)"', mark)}


def readers(package=PACKAGE):
    """`module.function` for each function that names such a file, itself or through a constant of any module."""
    modules = {path: ast.parse(path.read_text()) for path in package.rglob("*.py")}
    constants = set()
    while True:
        found = {
            (path.stem, target.id)
            for path, module in modules.items()
            for statement in module.body
            if isinstance(statement, ast.Assign | ast.AnnAssign) and _mentions(statement, path, module, constants)
            for target in ast.walk(statement)
            if isinstance(target, ast.Name) and isinstance(target.ctx, ast.Store)
        }
        if found == constants:
            break
        constants = found
    return {
        f"{_module(path, package)}.{name}"
        for path, module in modules.items()
        for name, node in _definitions(module)
        if _mentions(node, path, module, constants)
    }


def _definitions(module):
    """Functions and methods by their own names, and the rest of a class by the class's."""
    for node in module.body:
        if isinstance(node, _FUNCTIONS):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((part.name if isinstance(part, _FUNCTIONS) else node.name, part) for part in node.body)


def _mentions(tree, path, module, constants):
    imports = [node for node in module.body if isinstance(node, ast.ImportFrom) and node.module]
    homes = {alias.name: node.module.rpartition(".")[2] for node in imports for alias in node.names}
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)) if _KERNEL_FILE.fullmatch(text):
                return True
            case ast.Name(id=name) if (homes.get(name, path.stem), name) in constants:
                return True
            case ast.Attribute(value=ast.Name(id=home), attr=name) if (home, name) in constants:
                return True
    return False


def _module(path, package):
    return ".".join(path.relative_to(package).with_suffix("").parts)
