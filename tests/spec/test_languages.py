"""The .ksy files serve other languages than Python.

Kaitai's C++ and Java runtimes are not packaged for Debian, so those parsers are type-checked
against the declarations in `runtime/`, and not run.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from spec.generator import SPEC, parsers
from tests.spec.vectors import VECTORS
from tests.support import need

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def compiler():
    need(shutil.which("node"), "Node.js is absent")
    need((SPEC / "node_modules/kaitai-struct").exists(), "spec/node_modules is absent: `make spec`")


def compiled(language, folder, suffix):
    """The source files that the compiler gives, one for each format."""
    for name, source in parsers.compile_for(language).items():
        (folder / name).write_text(source)
    sources = sorted(folder.glob(f"*{suffix}"))
    assert len(sources) == len(parsers.formats())
    return sources


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_committed_python_parser_is_what_the_compiler_gives():
    assert [path for path, text in parsers.generate().items() if path.read_text() != text] == []


def test_the_javascript_parser_gives_the_stated_values(tmp_path):
    compiled("javascript", tmp_path, ".js")
    output = output_of(
        "node",
        HERE / "read_vectors.js",
        tmp_path,
        input=json.dumps([each | {"before": each["before"].hex()} for each in VECTORS.values()]),
        env=os.environ | {"NODE_PATH": str(SPEC / "node_modules")},
    )
    found = dict(zip(VECTORS, json.loads(output), strict=True))
    assert {name: value for name, value in found.items() if value != VECTORS[name]["decoded"]} == {}


def test_the_cpp_parser_type_checks(tmp_path):
    need(shutil.which("g++"), "g++ is absent")
    whole = "".join(f'#include "{path}"\n' for path in compiled("cpp_stl", tmp_path, ".cpp"))
    command = ["g++", "-std=c++11", "-fsyntax-only", "-I", HERE / "runtime", "-x", "c++", "-"]
    assert output_of(*command, input=whole) == ""


def test_the_java_parser_type_checks(tmp_path):
    need(shutil.which("javac"), "javac is absent: install default-jdk-headless")
    sources = compiled("java", tmp_path, ".java")
    output_of("javac", "-d", tmp_path, *HERE.glob("runtime/*.java"), *sources)
    assert all(path.with_suffix(".class").exists() for path in sources)
