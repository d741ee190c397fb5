"""Parsers, from the .ksy files."""

import json
import re
import subprocess
from functools import cache
from typing import Any

import yaml

from . import ROOT, SPEC, Files

PACKAGE = ROOT / "pipeprof_ref/wire/_generated"
_FRAMING = {"packet.py", "packet_header.py", "empty_body.py"}
"""These need no debug build, which is only for showing the fields of a body."""


@cache
def formats() -> dict[str, Any]:
    """Every .ksy file, parsed, by its name."""
    return {path.stem: yaml.safe_load(path.read_text()) for path in sorted(SPEC.glob("*/*.ksy"))}


def compile_for(language: str, *, debug: bool = False) -> dict[str, str]:
    """The compiler's output for all formats, by file name."""
    request = json.dumps({"language": language, "debug": debug, "formats": formats()})
    output = subprocess.check_output(["node", SPEC / "compile.js"], input=request, text=True)
    sources: dict[str, str] = json.loads(output)
    return {name.lstrip("/"): text for name, text in sources.items()}  # Java's start with a slash.


def generate() -> Files:
    """The Python parsers: plain ones to decode, and debug ones that record where each field is."""
    sibling_imports = re.compile(rf"(?:^import (?:{'|'.join(formats())})\n)+", re.MULTILINE)
    files = {}
    for folder, debug in ((PACKAGE, False), (PACKAGE / "debug", True)):
        files[folder / "__init__.py"] = (
            '"""Compiled from spec/formats by the Kaitai Struct compiler. Run `make spec`."""\n'
        )
        for name, source in compile_for("python", debug=debug).items():
            if not (debug and name in _FRAMING):
                files[folder / name] = sibling_imports.sub(_relative, source)
    return files


def _relative(imports: re.Match[str]) -> str:
    """Sorted too, because the compiler's order changes with any edit to a format."""
    return "".join(f"from . {line}\n" for line in sorted(imports[0].splitlines()))
