"""One small change to a source file of the reference."""

import ast
import hashlib
from dataclasses import dataclass
from functools import cache

from tests.support import ROOT

PACKAGE = ROOT / "pipeprof_ref"

LEFT_OUT = ("host/embedding/server.py", "target/embedding/driver.py", "target/adapter.py")
"""The first two run only on real sockets and threads. The third is the application under test."""


@cache
def source_of(file):
    return (PACKAGE / file).read_text()


@cache
def _nodes_of(file):
    """The statements of a file, each before those inside it."""
    return [each for each in ast.walk(ast.parse(source_of(file))) if isinstance(each, ast.stmt)]


@dataclass(frozen=True)
class Mutant:
    file: str
    """From pipeprof_ref, such as `host/protocol/session.py`."""
    line: int
    original: str
    """The whole lines that change, from `line` on."""
    mutated: str
    repeat: int = 0
    """How many earlier mutants of the same function have the same texts."""

    @property
    def role(self):
        return self.file.partition("/")[0]

    @property
    def key(self):
        """Names it without a line number, so that its label outlives edits elsewhere."""
        scopes = (ast.ClassDef, ast.FunctionDef)
        place = ".".join(e.name for e in self._statements() if isinstance(e, scopes)) or "(module)"
        before, after = (" ".join(text.split()) for text in (self.original, self.mutated))
        return f"{self.file}: {place}: {before} => {after}" + f" #{self.repeat}" * bool(self.repeat)

    @property
    def id(self):
        """A short form of the key, for the command line."""
        return hashlib.sha256(self.key.encode()).hexdigest()[:8]

    @property
    def source(self):
        """The whole mutated file."""
        lines = source_of(self.file).splitlines(keepends=True)
        after = self.line - 1 + len(self.original.splitlines())
        return "".join([*lines[: self.line - 1], self.mutated, *lines[after:]])

    def statement_lines(self):
        """The lines of the statement that it changes, or None if that runs on import."""
        *outer, own = self._statements() or [None]
        if any(isinstance(each, ast.FunctionDef) for each in outer):
            return range(_first_line(own), own.end_lineno + 1)
        return None

    def _statements(self):
        """The statements that hold its first line, outermost first."""
        return [e for e in _nodes_of(self.file) if _first_line(e) <= self.line <= e.end_lineno]


def _first_line(statement):
    return min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
