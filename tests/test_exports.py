"""Every name that a public package exports has a docstring of its own, and the manual shows it.

The check reads source code. At run time a constant has no docstring, and a class without one may
still have a `__doc__` that `dataclass`, `NamedTuple` or `Enum` wrote.
"""

import ast
import importlib
import importlib.util
import re
from functools import cache
from pathlib import Path
from types import ModuleType

import pytest

from tests.support import MANUAL

PACKAGES = [
    "pipeprof_conformance",
    "pipeprof_conformance.host.steps",
    "pipeprof_conformance.target.steps",
    "pipeprof_ref.host",
    "pipeprof_ref.stream",
    "pipeprof_ref.target",
    "pipeprof_ref.testing",
    "pipeprof_ref.transport",
    "pipeprof_ref.wire",
]


@cache
def parse(module: str) -> ast.Module:
    source = importlib.import_module(module).__file__
    assert source is not None
    return ast.parse(Path(source).read_text(encoding="utf-8"))


def assigned_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return None


def find_docstring(module: str, name: str) -> str | None:
    """Return the docstring at the definition of `name`, following imports to reach it."""
    body = [
        inner
        for each in parse(module).body
        for inner in (each.body if isinstance(each, ast.If) else [each])  # if TYPE_CHECKING
    ]
    # The last binding is the one in force, as when overloads precede their implementation.
    for index, statement in reversed(list(enumerate(body))):
        if isinstance(statement, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            if statement.name == name:
                return ast.get_docstring(statement)
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                if (alias.asname or alias.name) == name:
                    return find_imported_docstring(module, statement, alias.name)
        elif assigned_name(statement) == name:
            return ast.get_docstring(ast.Module(body[index + 1 :], type_ignores=[]))
    return None


def find_imported_docstring(importer: str, statement: ast.ImportFrom, name: str) -> str | None:
    package = importlib.import_module(importer).__package__
    module = importlib.util.resolve_name("." * statement.level + (statement.module or ""), package)
    imported = getattr(importlib.import_module(module), name)
    if isinstance(imported, ModuleType):
        return ast.get_docstring(parse(imported.__name__))
    return find_docstring(module, name)


@pytest.mark.parametrize("package", PACKAGES)
def test_every_exported_name_has_a_docstring(package: str) -> None:
    names = importlib.import_module(package).__all__
    undocumented = [name for name in names if not find_docstring(package, name)]
    assert not undocumented, f"{package} exports without a docstring: {', '.join(undocumented)}"


@pytest.mark.parametrize("package", [each for each in PACKAGES if each.startswith("pipeprof_ref")])
def test_the_manual_shows_every_name_that_the_reference_exports(package: str) -> None:
    pages = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", pages, re.DOTALL))
    assert set(importlib.import_module(package).__all__) - set(re.findall(r"\w+", code)) == set()
